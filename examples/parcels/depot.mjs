import { createServer } from 'node:http2';
import { setTimeout as delay } from 'node:timers/promises';
import { encode, onMessage } from './wire.mjs';

const cities = [];

const methods = {
  '/parcels.Depot/Send': async (stream, city, grams = 0) => {
    stream.write(encode(cities.push(city), 390 + Math.ceil(grams / 10)));
  },
  '/parcels.Depot/Track': async (stream, id) => {
    if (!cities[id - 1]) return { 'grpc-status': 5, 'grpc-message': `there is no parcel ${id}` };
    for (const place of ['the depot', 'the airport', cities[id - 1]]) {
      await delay(1000);
      stream.write(encode(place));
    }
  },
};

const server = createServer().on('stream', (stream, headers) => {
  stream.on('error', () => undefined);
  onMessage(stream, async (...request) => {
    const method = methods[headers[':path']] ?? (() => ({ 'grpc-status': 12 }));
    stream.respond({ 'content-type': 'application/grpc' }, { waitForTrailers: true, sendDate: false });
    const trailers = (await method(stream, ...request)) ?? { 'grpc-status': 0 };
    stream.on('wantTrailers', () => stream.sendTrailers(trailers)).end();
  });
});
server.listen(7430, '127.0.0.1', () => console.log('The depot listens on 127.0.0.1:7430'));
