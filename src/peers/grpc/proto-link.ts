import {
  FieldDescriptorProto_Type as FieldType,
  type FieldDescriptorProto,
  type FileDescriptorProto,
} from '@bufbuild/protobuf/wkt';
import { WELL_KNOWN } from './schema';
import { scopeOf, symbolsOf, type TypeSymbol } from './symbols';

export type Fault = { kind: 'unknown'; name: string } | { kind: 'twice'; name: string; other: string };

/** Gives each type that the files name its full name. Each file comes after those that it imports. */
export function linkProtos(
  files: readonly FileDescriptorProto[],
  fail: (file: FileDescriptorProto, fault: Fault) => never,
): void {
  const symbols = new Map(WELL_KNOWN.flatMap(symbolsOf).map((symbol) => [symbol.name, symbol]));
  const find = (name: string, scope: string): TypeSymbol | undefined => {
    if (name.startsWith('.')) return symbols.get(name);
    const here = symbols.get(`${scope}.${name}`);
    return here ?? (scope === '' ? undefined : find(name, scope.slice(0, scope.lastIndexOf('.'))));
  };
  const link = (field: FieldDescriptorProto, scope: string): boolean => {
    const [type, extended] = [find(field.typeName, scope), find(field.extendee, scope)];
    if (type) field.typeName = type.name;
    if (type && !type.message) field.type = FieldType.ENUM;
    if (extended) field.extendee = extended.name;
    return (!!type || field.typeName === '') && (!!extended || field.extendee === '');
  };

  for (const file of files) {
    const own = symbolsOf(file);
    for (const symbol of own) {
      const other = symbols.get(symbol.name)?.file.name;
      if (other !== undefined) fail(file, { kind: 'twice', name: symbol.name.slice(1), other });
      symbols.set(symbol.name, symbol);
    }
    // Most extensions are options, which no payload needs, so one whose import is missing is left out.
    file.extension = file.extension.filter((field) => link(field, scopeOf(file)));
    for (const { name: scope, message } of own) {
      if (!message) continue;
      message.extension = message.extension.filter((field) => link(field, scope));
      for (const field of message.field)
        if (!link(field, scope)) fail(file, { kind: 'unknown', name: field.typeName });
    }
    for (const method of file.service.flatMap((service) => service.method)) {
      for (const side of ['inputType', 'outputType'] as const) {
        const name = method[side];
        method[side] = find(name, scopeOf(file))?.name ?? fail(file, { kind: 'unknown', name });
      }
    }
  }
}
