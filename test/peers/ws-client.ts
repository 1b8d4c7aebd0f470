import { fixtureText, type EventJson } from '../support/fixtures';

/** Takes its steps from its arguments: `>text` and `#hex` send, `<` prints the next thing that happens, `x1000` closes. */
export const CLIENT = `
const { WebSocket } = require(${JSON.stringify(require.resolve('ws'))});
const socket = new WebSocket(process.env.URL + '/live?key=hush-hush-1', process.env.PROTOCOL);
const [heard, steps] = [[], process.argv.slice(2)];
const hear = (what) => { heard.push(what); go(); };
function go() {
  for (; steps.length > 0; steps.shift()) {
    const [verb, rest] = [steps[0][0], steps[0].slice(1)];
    if (verb === '<' && heard.length === 0) return;
    if (verb === '<') console.log(heard.shift());
    else if (verb === '?') console.log(heard.length);
    else if (verb === 'x') socket.close(Number(rest));
    else if (verb === 'p') return steps.shift(), socket.ping(), socket.once('pong', go);
    else socket.send(verb === '#' ? Buffer.from(rest, 'hex') : rest);
  }
  if (socket.readyState === WebSocket.OPEN) process.exit();
}
socket.on('open', go).on('error', (error) => hear(error.code ?? error.message));
socket.on('message', (data, binary) => hear(binary ? '#' + data.toString('hex') : data.toString()));
socket.on('close', (code, reason) => hear(('closed ' + code + ' ' + reason).trim()));
`;

export function client(steps: string, ...events: EventJson[]): string {
  return fixtureText({ args: ['node', '${retake.root}/client.js', ...steps.split(' ')] }, ...events);
}
