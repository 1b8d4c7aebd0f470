// Joins a room, says each argument, and prints what the room says until it closes.
const socket = new globalThis.WebSocket(`${process.env.CHAT_URL}/rooms/lobby`);
const lines = process.argv.slice(2);

socket.addEventListener('message', ({ data }) => {
  const { from, text } = JSON.parse(data);
  console.log(`<${from}> ${text}`);
  if (lines.length > 0) socket.send(JSON.stringify({ say: lines.shift() }));
  else socket.close(1000);
});
socket.addEventListener('close', ({ code, reason }) => {
  if (code === 1000) return;
  console.error(`chat: the room closed: ${reason || code}`);
  process.exitCode = 1;
});
