// A shopping list behind a password. Start it with: SHOPPING_PASSWORD=something node server.mjs 3000
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const port = Number(process.argv[2] ?? 3000);
const page = readFileSync(`${import.meta.dirname}/index.html`);
let items = [];

const routes = {
  'POST /sign-in': ({ password }) => (password === process.env.SHOPPING_PASSWORD ? items : undefined),
  'POST /items': ({ name }) => (items = [...items, name]),
  'DELETE /items': ({ name }) => (items = items.filter((item) => item !== name)),
};

createServer(async (request, response) => {
  const route = routes[`${request.method} ${request.url}`];
  if (route) {
    const answer = route(await json(request));
    console.log(`${request.method} ${request.url}: ${answer ? `${answer.length} on the list` : 'refused'}`);
    response.writeHead(answer ? 200 : 403).end(JSON.stringify(answer ?? null));
  } else if (request.url === '/') {
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(page);
  } else {
    response.writeHead(204).end();
  }
}).listen(port, '127.0.0.1', () => console.log(`Listening on http://127.0.0.1:${port}/`));
