import { TabspecError } from "../base/errors.ts";

export class CookieRefusedError extends TabspecError {
  constructor(cookieName: string) {
    super(`the browser refused the cookie "${cookieName}"`, { next: "Check its name, value and attributes" });
  }
}
