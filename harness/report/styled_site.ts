/** A page that gets its looks in every way that a state must keep, for the report and the live page. */
import sharp from "sharp";

const picture = (background, size) =>
  sharp({ create: { width: size, height: size, channels: 3, background } }).png().toBuffer();

export const STYLED_SITE = {
  "site/styled/square.ttf": Deno.readFileSync(new URL("../../fixtures/conformance/square.ttf", import.meta.url)),
  "site/styled/plain.png": await picture("lime", 30),
  "site/styled/dense.png": await picture("blue", 80),
  "site/styled/chosen.png": await picture("red", 50),
  "site/styled/css/main.css": `@import "parts/part.css";
    @font-face { font-family: Square; src: url(../square.ttf) } #font { font-family: Square }`,
  "site/styled/css/parts/part.css": `#imported { color: rgb(1, 2, 3); background: url(../../plain.png) }`,
  "site/styled/css/inline.css": `#inline { color: rgb(4, 5, 6) }`,
  "site/styled/icons.svg":
    `<svg xmlns="http://www.w3.org/2000/svg" onload="top.ran = 1"><style>p { display: none }</style>
    <rect id="font" width="17" height="17"/><symbol id="icon"><script>top.ran = 1</script><use href="#font"/></symbol></svg>`,
  "site/styled/logo.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="60" height="60"/>`,
  "site/styled/index.html":
    `<!doctype html><meta name="color-scheme" content="dark"><link rel="stylesheet" href="css/main.css"><link rel="icon" href="data:,">
    <style>@import url(css/inline.css);</style>
    <img src="plain.png"><img srcset="dense.png 2x, never.png 3x">
    <picture><source media="(max-width: 1px)" srcset="never.png"><source srcset="chosen.png"><img src="never.png"></picture>
    <p id="font">aaa</p><p id="imported">Imported</p><p id="inline">Inline</p><p id="adopted">Adopted</p><p id="host"></p>
    <svg width="20" height="20"><use href="icons.svg#icon"/></svg><object data="logo.svg"></object><math><mi>x</mi></math>
    <p popover="manual" id="tip">Tip</p><input type="checkbox" id="some">
    <p id="attribute" style="background: url(plain.png)">Attribute</p>
    <button onclick="this.textContent = 'Done'">Go</button><a href="/styled/away">Away</a>
    <script>
      const sheet = (css) => { const made = new CSSStyleSheet(); made.replaceSync(css); return [made]; };
      document.adoptedStyleSheets = sheet("#adopted { color: rgb(7, 8, 9); background: url(plain.png) }");
      host.attachShadow({ mode: "open" }).innerHTML = "<b>Shaded</b>";
      host.shadowRoot.adoptedStyleSheets = sheet("b { color: rgb(10, 11, 12) }");
      tip.showPopover();
      some.indeterminate = true;
      top.ran = 1;
    </script>`,
};

/** For a script that has a viewer open: `await looks()` gives `LOOKS`. */
export const READ_LOOKS = `
  const looks = async () => {
    await tab.scrollIntoView(".viewer");
    await tab.waitForSelector('.viewer [aria-busy="false"]');
    return await tab.evaluate(() => {
      const page = document.querySelector(".sheet iframe").contentDocument;
      const style = (id) => getComputedStyle(page.getElementById(id));
      const shaded = page.getElementById("host").shadowRoot.querySelector("b");
      return {
        images: [...page.images].map((image) => image.complete && image.naturalWidth),
        icon: page.querySelector("use").getBBox().width,
        formula: getComputedStyle(page.querySelector("math")).display,
        text: [style("font").display, style("font").color],
        modes: page.querySelectorAll("#tip:popover-open, #some:indeterminate").length,
        fonts: [...page.fonts].map(({ status }) => status),
        colours: [style("imported"), style("inline"), style("adopted"), getComputedStyle(shaded)].map(({ color }) => color),
        backgrounds: ["imported", "adopted", "attribute"].map((id) => style(id).backgroundImage.slice(0, 19)),
      };
    });
  };`;

export const LOOKS = {
  images: [30, 40, 50, 60],
  icon: 17,
  modes: 2,
  formula: "math",
  text: ["block", "rgb(255, 255, 255)"],
  fonts: ["loaded"],
  colours: ["rgb(1, 2, 3)", "rgb(4, 5, 6)", "rgb(7, 8, 9)", "rgb(10, 11, 12)"],
  backgrounds: Array(3).fill('url("data:image/png'),
};
