/** How a flat thing is seen after any CSS transform, perspective included. */
import type { Box, Point } from "./protocol.ts";

/** Takes `x, y` to `(ax + by + c) / w, (dx + ey + f) / w`, where `w` is `gx + hy + i`. */
export type Projection = [number, number, number, number, number, number, number, number, number];
/** The corners of what was a rectangle, clockwise from its top left. */
export type Quad = [Point, Point, Point, Point];

export function cornersOf({ x, y, width, height }: Box): Quad {
  return [{ x, y }, { x: x + width, y }, { x: x + width, y: y + height }, { x, y: y + height }];
}

export function boundsOf(points: Point[]): Box {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

export function project([a, b, c, d, e, f, g, h, i]: Projection, { x, y }: Point): Point {
  const w = g * x + h * y + i;
  return { x: (a * x + b * y + c) / w, y: (d * x + e * y + f) / w };
}

export function invert([a, b, c, d, e, f, g, h, i]: Projection): Projection {
  // A common factor changes nothing, so there is no dividing by the determinant.
  return [
    ...[e * i - f * h, c * h - b * i, b * f - c * e] as const,
    ...[f * g - d * i, a * i - c * g, c * d - a * f] as const,
    ...[d * h - e * g, b * g - a * h, a * e - b * d] as const,
  ];
}

/** `first`, and then `second`. */
export function chain(first: Projection, second: Projection): Projection {
  return first.map((_, at) => {
    const [row, column] = [at - at % 3, at % 3];
    return [0, 1, 2].reduce((sum, k) => sum + second[row + k]! * first[3 * k + column]!, 0);
  }) as Projection;
}

function fromUnitSquare([p, q, r, s]: Quad): Projection {
  const cross = (u: Point, v: Point) => u.x * v.y - u.y * v.x;
  const [right, bottom] = [{ x: q.x - r.x, y: q.y - r.y }, { x: s.x - r.x, y: s.y - r.y }];
  // How far it is from a parallelogram.
  const taper = { x: p.x - q.x + r.x - s.x, y: p.y - q.y + r.y - s.y };
  const [g, h] = [cross(taper, bottom) / cross(right, bottom), cross(right, taper) / cross(right, bottom)];
  return [q.x * (g + 1) - p.x, s.x * (h + 1) - p.x, p.x, q.y * (g + 1) - p.y, s.y * (h + 1) - p.y, p.y, g, h, 1];
}

/**
 * The projection that takes each corner of `from` to that of `to`.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const [p, q, r, s] = cornersOf({ x: 0, y: 0, width: 4, height: 2 });
 * assert.deepEqual(project(between([p, q, r, s], [r, s, p, q]), { x: 1, y: 1 }), { x: 3, y: 1 });
 * ```
 */
export function between(from: Quad, to: Quad): Projection {
  return chain(invert(fromUnitSquare(from)), fromUnitSquare(to));
}

/** The upright box around `box` as it is seen. */
export function projectBox(projection: Projection, box: Box): Box {
  const [a, b, , d, e, , g, h, i] = projection;
  // Without the rounding errors of going by way of the corners.
  if (!b && !d && !g && !h && i === 1 && a > 0 && e > 0) {
    return { ...project(projection, box), width: box.width * a, height: box.height * e };
  }
  return boundsOf(cornersOf(box).map((corner) => project(projection, corner)));
}
