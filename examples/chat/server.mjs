// The room. Only a recording needs it.
import { WebSocketServer } from 'ws';

new WebSocketServer({ host: '127.0.0.1', port: 28212 }).on('connection', (socket) => {
  socket.send(JSON.stringify({ from: 'host', text: 'Welcome to the lobby.' }));
  socket.on('message', (data) => {
    const { say } = JSON.parse(data);
    if (say === say.toUpperCase()) socket.close(4003, 'no shouting');
    else socket.send(JSON.stringify({ from: 'you', text: say }));
  });
});
