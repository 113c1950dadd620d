/** The application that the docs' examples speak of. */
import { html, json } from "../support/routes.ts";

const PAGES_OF_SITE = {
  "login.html": `<title>Home</title><label>Email <input></label>
    <button onclick="fetch('/api/session')">Sign in</button>`,
  "todos.html":
    `<form onsubmit="list.append(Object.assign(document.createElement('li'), { textContent: todo.value })); return false">
    <input id=todo placeholder="What needs doing?"></form><ul id=list></ul>`,
  "index.html": `<main><h1>Basket</h1><ul><li>2 × Tea</li></ul></main>
    <p role=status>Saved</p><label>Token <input></label>
    <section id=cart aria-label=Basket>0 items <time>now</time></section>`,
  "api/session": "{}",
};

export const FILES = {
  "data/user.json": { id: 7, email: "user@example.com" },
  ...Object.fromEntries(Object.entries(PAGES_OF_SITE).map(([name, content]) => [`public/${name}`, content])),
};

export const routes = () => ({
  ...Object.fromEntries(Object.entries(PAGES_OF_SITE).map(([name, content]) => [`/${name}`, html(content)])),
  "/orders/7": html(PAGES_OF_SITE["index.html"]),
  "/login": html(`<h1>Welcome</h1>${PAGES_OF_SITE["login.html"]}`, {
    headers: { "set-cookie": "session=for-the-docs" },
  }),
  "/api/user": json({ plan: "free" }),
});

export const SECRETS = { API_TOKEN: "token-for-the-docs", PASSWORD: "password-for-the-docs" };
