import { fromBinary } from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema, type FileDescriptorProto } from '@bufbuild/protobuf/wkt';
import type { Headers, Message } from '../../model/message';
import { without } from './metadata';
import { packSchema } from './prune';
import { REFLECTION_METHODS } from './reflection-schema';
import { partsOf, Schema, WELL_KNOWN, type Method } from './schema';
import type { UpstreamChannel } from './upstream';
import { contentsOf, encodeField } from './wire';

const FILE_BY_FILENAME = 3;
const FILE_CONTAINING_SYMBOL = 4;
const FILE_DESCRIPTOR_RESPONSE = 4;

/** For one answer. After that, the messages are stored as bytes. */
const PATIENCE_MS = 5000;

interface Reflected {
  /** As an event holds it. */
  schema: string;
  method: Method;
}

interface Inquiry {
  /** Those of the program's call, since a server may want credentials for reflection too. */
  headers: Headers;
  moreTypes: string[];
  reflected?: Reflected;
}

/** Asks the upstream for the schema of each method, beside a recording and without holding it up. */
export class Reflector {
  private readonly files = new Map<string, FileDescriptorProto>();
  private readonly asked = new Set<string>();
  private readonly inquiries = new Map<string, Inquiry>();
  private paths = REFLECTION_METHODS;
  private work = Promise.resolve();

  constructor(private readonly channel: UpstreamChannel) {}

  see({ method: path, event, headers = {}, bytes }: Message<'grpc'>): void {
    const known = this.inquiries.get(path);
    const inquiry = known ?? { headers: without(headers, ['grpc-timeout', 'content-type']), moreTypes: [] };
    this.inquiries.set(path, inquiry);
    this.work = this.work
      .then(async () => {
        if (!known) await this.learn(path, inquiry, [partsOf(path).service]);
        while (bytes && inquiry.reflected) {
          const codec = inquiry.reflected.method[event === 'send' ? 'request' : 'response'];
          const names = new Set(
            codec.unknownTypesIn(bytes).filter((name) => !inquiry.moreTypes.includes(name)),
          );
          if (names.size === 0) return;
          inquiry.moreTypes.push(...names);
          await this.learn(path, inquiry, [...names]);
        }
      })
      // Descriptors that make no schema leave the messages as bytes, which loses nothing.
      .catch(() => undefined);
  }

  settled(): Promise<void> {
    return this.work;
  }

  resultFor(path: string): Reflected | undefined {
    return this.inquiries.get(path)?.reflected;
  }

  private async learn(path: string, inquiry: Inquiry, symbols: readonly string[]): Promise<void> {
    for (const symbol of symbols) await this.fetch(FILE_CONTAINING_SYMBOL, symbol, inquiry.headers);
    const schema = packSchema([...this.files.values()], path, inquiry.moreTypes);
    // It is read back as a replay will read it.
    const method = schema && Schema.unpack(schema).method(path);
    if (method) inquiry.reflected = { schema, method };
  }

  private async fetch(by: number, name: string, headers: Headers): Promise<void> {
    if (this.asked.has(name)) return;
    this.asked.add(name);
    const files = contentsOf(await this.ask(encodeField(by, name), headers), FILE_DESCRIPTOR_RESPONSE)
      .flatMap((response) => contentsOf(response, 1))
      .map((bytes) => fromBinary(FileDescriptorProtoSchema, bytes));
    for (const file of files) this.files.set(file.name, file);
    for (const wanted of files.flatMap(({ dependency }) => dependency)) {
      if (!this.files.has(wanted) && !WELL_KNOWN.some((file) => file.name === wanted))
        await this.fetch(FILE_BY_FILENAME, wanted, headers);
    }
  }

  private async ask(request: Buffer, headers: Headers): Promise<Buffer> {
    for (const method of this.paths) {
      const answer = await this.call(method, request, headers);
      if (answer) return answer;
      this.paths = this.paths.filter((each) => each !== method);
    }
    return Buffer.alloc(0);
  }

  private call(method: string, bytes: Buffer, headers: Headers): Promise<Buffer | undefined> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        this.paths = [];
        line.hangUp();
        resolve(undefined);
      }, PATIENCE_MS).unref();
      const line = this.channel.call(method, headers, (message) => {
        if (message.event === 'accept') return;
        clearTimeout(timer);
        resolve(message.bytes);
      });
      line.send({ kind: 'grpc', method, event: 'send', bytes });
      line.send({ kind: 'grpc', method, event: 'close' });
    });
  }
}
