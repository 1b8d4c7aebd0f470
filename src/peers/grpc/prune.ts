import { clone, create, toBinary } from '@bufbuild/protobuf';
import {
  FileDescriptorProtoSchema,
  FileDescriptorSetSchema,
  type FileDescriptorProto,
} from '@bufbuild/protobuf/wkt';
import { partsOf, WELL_KNOWN } from './schema';
import { scopeOf, symbolsOf, type TypeSymbol } from './symbols';

/**
 * An event's `schema`: as little of `files` as describes one method and `moreTypes`, in base64.
 * Undefined if they do not have the method.
 */
export function packSchema(
  files: readonly FileDescriptorProto[],
  path: string,
  moreTypes: readonly string[],
): string | undefined {
  const wanted = partsOf(path);
  const own = files
    .filter(({ name }) => !WELL_KNOWN.some((known) => known.name === name))
    .map((file) => clone(FileDescriptorProtoSchema, file));
  const [found] = own.flatMap((file) =>
    file.service
      .filter(({ name }) => `${scopeOf(file)}.${name}` === `.${wanted.service}`)
      .flatMap(({ name, method }) =>
        method
          .filter((each) => each.name === wanted.name)
          .map((each) => ({ file, service: name, method: each })),
      ),
  );
  if (!found) return undefined;

  const symbols = own.flatMap(symbolsOf);
  const byName = new Map(symbols.map((symbol) => [symbol.name, symbol]));
  const kept = new Set<TypeSymbol['outermost']>();
  const imports = new Map<FileDescriptorProto, Set<FileDescriptorProto>>([[found.file, new Set()]]);
  const keep = (name: string, user?: FileDescriptorProto) => {
    const symbol = byName.get(name);
    if (!symbol) return;
    if (!imports.has(symbol.file)) imports.set(symbol.file, new Set());
    if (user) imports.get(user)?.add(symbol.file);
    if (kept.has(symbol.outermost)) return;
    kept.add(symbol.outermost);
    for (const { message } of symbols.filter(({ outermost }) => outermost === symbol.outermost)) {
      if (message) message.extension = [];
      for (const { typeName } of message?.field ?? []) keep(typeName, symbol.file);
    }
  };
  for (const name of [found.method.inputType, found.method.outputType]) keep(name, found.file);
  for (const name of moreTypes) keep(`.${name}`);

  const file = inOrder(imports).map((each) => ({
    name: each.name,
    package: each.package,
    syntax: each.syntax,
    ...(each.syntax === 'editions' && {
      edition: each.edition,
      options: { features: each.options?.features },
    }),
    messageType: each.messageType.filter((type) => kept.has(type)),
    enumType: each.enumType.filter((type) => kept.has(type)),
    service: each === found.file ? [{ name: found.service, method: [found.method] }] : [],
  }));
  const set = create(FileDescriptorSetSchema, { file });
  return Buffer.from(toBinary(FileDescriptorSetSchema, set, { writeUnknownFields: false })).toString(
    'base64',
  );
}

function inOrder<File>(imports: ReadonlyMap<File, ReadonlySet<File>>): File[] {
  const [seen, ordered] = [new Set<File>(), [] as File[]];
  const visit = (file: File) => {
    if (seen.has(file)) return;
    seen.add(file);
    imports.get(file)?.forEach(visit);
    ordered.push(file);
  };
  for (const file of imports.keys()) visit(file);
  return ordered;
}
