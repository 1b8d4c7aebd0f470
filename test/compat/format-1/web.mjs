// Each argument is a path to call. One that starts with /ws is a WebSocket.
import console from 'node:console';
import { once } from 'node:events';
import process from 'node:process';

const { API_URL, APP_TOKEN } = process.env;
const BUILT_IN_KEY = 'made-up-key-0123456789';

async function call(path) {
  // Format 1 compares no header unless it is asked to.
  const headers = { authorization: `Bearer ${APP_TOKEN}`, 'x-amz-target': `Store.${process.pid}` };
  const post = path === '/notes' && { method: 'POST', body: JSON.stringify({ title: 'milk' }) };
  if (path === '/keyed') console.log(`using ${BUILT_IN_KEY}`);
  const query = path === '/keyed' ? `?key=${BUILT_IN_KEY}` : '';
  const response = await globalThis.fetch(API_URL + path + query, { headers, ...post });
  console.log(response.status, response.headers.get('set-cookie') ?? '', await response.text());
}

async function connect(path) {
  const socket = new globalThis.WebSocket(API_URL.replace('http', 'ws') + path, ['chat']);
  socket.onopen = () => socket.send('{"say":"hello"}');
  socket.onmessage = ({ data }) => {
    console.log(typeof data === 'string' ? data : 'binary');
    socket.send('thanks');
  };
  await Promise.race([once(socket, 'close'), once(socket, 'error')]);
  console.log('over');
}

for (const path of process.argv.slice(2))
  await (path.startsWith('/ws') ? connect(path) : call(path)).catch(() => console.log('failed'));
process.exit();
