// Takes steps as arguments, and prints each answer in hexadecimal and each status.
// call:METHOD  send:HEX  only:HEX  end  read  status  cancel  abandon:HEX  input  use:N
import { Buffer } from 'node:buffer';
import console from 'node:console';
import { EventEmitter, once } from 'node:events';
import { connect } from 'node:http2';
import process from 'node:process';
import { gunzipSync, gzipSync } from 'node:zlib';

const session = connect(process.env.LAB_URL);
const headers = JSON.parse(process.env.LAB_HEADERS ?? '{}');
const news = new EventEmitter();
const calls = [];
let call;

function frame(hex) {
  const plain = Buffer.from(
    hex.replace('TOKEN', () => {
      const token = Buffer.from(process.env.LAB_TOKEN);
      return Buffer.from([token.length, ...token]).toString('hex');
    }),
    'hex',
  );
  const body = headers['grpc-encoding'] ? gzipSync(plain) : plain;
  const head = Buffer.from([body === plain ? 0 : 1, 0, 0, 0, 0]);
  head.writeUInt32BE(body.length, 1);
  return Buffer.concat([head, body]);
}

function open(method) {
  const cancel = new globalThis.AbortController();
  const stream = session.request(
    { ':method': 'POST', ':path': `/lab.Lab/${method}`, 'content-type': 'application/grpc', ...headers },
    { signal: cancel.signal },
  );
  const opened = { stream, cancel, answers: [], ended: false, status: {} };
  let rest = Buffer.alloc(0);
  stream.on('data', (chunk) => {
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= 5 && rest.length >= 5 + rest.readUInt32BE(1)) {
      const body = rest.subarray(5, 5 + rest.readUInt32BE(1));
      opened.answers.push(rest[0] ? `gzip ${gunzipSync(body).toString('hex')}` : body.toString('hex'));
      rest = rest.subarray(5 + body.length);
    }
    news.emit('news');
  });
  for (const event of ['response', 'trailers']) stream.on(event, (got) => (opened.status = got));
  for (const event of ['end', 'error']) stream.on(event, () => news.emit('news', (opened.ended = true)));
  return opened;
}

const steps = {
  call: (method) => calls.push((call = open(method))),
  use: (index) => (call = calls[index]),
  send: (hex) => new Promise((resolve) => call.stream.write(frame(hex), resolve)),
  // As a unary call does it: the message and the end of the stream leave together.
  only: (hex) => call.stream.end(frame(hex)),
  end: () => call.stream.end(),
  cancel: () => call.cancel.abort(),
  input: () => once(process.stdin, 'data'),
  async abandon(hex) {
    await steps.send(hex);
    process.exit();
  },
  async read() {
    while (call.answers.length === 0 && !call.ended) await once(news, 'news');
    const answer = call.answers.shift();
    console.log(
      process.env.LAB_TOKEN ? Buffer.from(answer, 'hex').toString('utf8', 2) : (answer ?? 'nothing'),
    );
  },
  async status() {
    while (!call.ended) await once(news, 'news');
    console.log(`status ${call.status['grpc-status']} ${call.status['grpc-message'] ?? ''}`.trim());
  },
};

for (const step of process.argv.slice(2)) {
  const [name, argument] = step.split(':');
  await steps[name](argument);
}
await new Promise((resolve) => session.ping(resolve));
process.exit();
