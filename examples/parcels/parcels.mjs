import { connect } from 'node:http2';
import { encode, onMessage } from './wire.mjs';

function fail(message) {
  console.error(`parcels: ${message}`);
  process.exit(1);
}

function call(method, request, take) {
  const session = connect(`http://${process.env.PARCELS_DEPOT ?? '127.0.0.1:7430'}`);
  const stream = session.request({
    ':method': 'POST',
    ':path': `/parcels.Depot/${method}`,
    'content-type': 'application/grpc',
    te: 'trailers',
  });
  let status = {};
  for (const source of [session, stream]) source.on('error', (error) => fail(error.message));
  for (const event of ['response', 'trailers']) stream.on(event, (headers) => (status = headers));
  onMessage(stream, take);
  stream.on('end', () => {
    if (status['grpc-status'] !== '0') fail(decodeURIComponent(status['grpc-message'] ?? 'the call failed'));
    session.close();
  });
  stream.end(request);
}

const [command, ...args] = process.argv.slice(2);
if (command === 'send' && args.length === 2) {
  call('Send', encode(args[0], Number(args[1])), (id, cents = 0) =>
    console.log(`Parcel ${id} is on its way. Postage: ${(cents / 100).toFixed(2)}`),
  );
} else if (command === 'track' && args.length === 1) {
  call('Track', encode(Number(args[0])), (place) => console.log(`Scanned at ${place}`));
} else {
  fail('usage: parcels send CITY GRAMS | parcels track ID');
}
