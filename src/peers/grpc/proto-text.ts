import { create, fromJson, type JsonObject, type MessageInitShape } from '@bufbuild/protobuf';
import {
  Edition,
  FeatureSetSchema,
  FieldDescriptorProto_Label as Label,
  FieldDescriptorProto_Type as FieldType,
  FileDescriptorProtoSchema,
  type DescriptorProtoSchema,
  type FeatureSet,
  type FieldDescriptorProtoSchema,
  type FileDescriptorProto,
} from '@bufbuild/protobuf/wkt';
import {
  Enum,
  Field,
  MapField,
  parse,
  Service,
  Type,
  type FieldBase,
  type NamespaceBase,
  type ReflectionObject,
} from 'protobufjs';
import { isRecord } from '../../base/checks';

type MessageInit = MessageInitShape<typeof DescriptorProtoSchema>;
type FieldInit = MessageInitShape<typeof FieldDescriptorProtoSchema>;

const SCALAR = /^(?:double|float|bool|string|bytes|(?:[us]?int|s?fixed)(?:32|64))$/;
const EDITIONS: Record<string, Edition> = { 2023: Edition.EDITION_2023, 2024: Edition.EDITION_2024 };

/** The descriptor of a .proto file, with the names of types and imports as they are written. */
export function parseProto(name: string, text: string): FileDescriptorProto {
  const { root, package: pkg, imports = [], weakImports = [] } = parse(text, { keepCase: true });
  const scope = pkg === undefined ? root : root.define(pkg);
  const [, version = 'proto2'] =
    /^\s*(?:syntax|edition)\s*=\s*["'](\w+)/.exec(text.replace(/\/\/.*|\/\*[^]*?\*\//g, '')) ?? [];
  const { nestedType: messageType, enumType, extension } = membersOf(scope);
  return create(FileDescriptorProtoSchema, {
    name,
    package: pkg,
    dependency: [...imports, ...weakImports],
    ...(version.startsWith('proto')
      ? { syntax: version }
      : { syntax: 'editions', edition: EDITIONS[version] }),
    messageType,
    enumType,
    extension,
    service: scope.nestedArray
      .filter((each) => each instanceof Service)
      .map((service) => ({
        name: service.name,
        method: service.methodsArray.map((method) => ({
          name: method.name,
          inputType: method.requestType,
          outputType: method.responseType,
          clientStreaming: method.requestStream,
          serverStreaming: method.responseStream,
        })),
      })),
  });
}

function membersOf(scope: NamespaceBase) {
  const members = scope.nestedArray;
  return {
    nestedType: members.filter((each) => each instanceof Type).map(messageOf),
    enumType: members
      .filter((each) => each instanceof Enum)
      .map((each) => ({
        name: each.name,
        value: Object.entries(each.values).map(([name, number]) => ({ name, number })),
        options: { features: featuresOf(each) },
      })),
    extension: members
      .filter((each) => each instanceof Field)
      .map((each) => ({ ...fieldOf(each), extendee: each.extend })),
  };
}

function messageOf(type: Type): MessageInit {
  const members = membersOf(type);
  // The parser also lists an extension among the fields of the message that it extends.
  const fields = (type.fieldsArray as FieldBase[]).filter((field) => !field.declaringField);
  const entries = fields
    .filter((field) => field instanceof MapField)
    .map((field) => ({
      name: entryName(field),
      options: { mapEntry: true },
      field: [
        { name: 'key', jsonName: 'key', number: 1, label: Label.OPTIONAL, ...typeOf(field.keyType) },
        { name: 'value', jsonName: 'value', number: 2, label: Label.OPTIONAL, ...typeOf(field.type) },
      ],
    }));
  return {
    ...members,
    name: type.name,
    nestedType: [...members.nestedType, ...entries],
    oneofDecl: type.oneofsArray.map(({ name }) => ({ name })),
    options: { features: featuresOf(type) },
    field: fields.map((field) => ({
      ...fieldOf(field),
      ...(field.partOf && { oneofIndex: type.oneofsArray.indexOf(field.partOf) }),
    })),
  };
}

function fieldOf(field: FieldBase): Exclude<FieldInit, { $typeName: string }> {
  const {
    json_name: jsonName,
    packed,
    proto3_optional: optional,
  }: Record<string, unknown> = field.options ?? {};
  const { rule } = field as { rule?: string };
  const isMap = field instanceof MapField;
  const sibling = field.parent?.get(field.type);
  const isGroup = sibling instanceof Type && 'group' in sibling && sibling.group === true;
  const name = isGroup ? field.name.toLowerCase() : field.name;
  return {
    name,
    number: field.id,
    jsonName: typeof jsonName === 'string' ? jsonName : camelCase(name),
    label:
      isMap || rule === 'repeated' ? Label.REPEATED : rule === 'required' ? Label.REQUIRED : Label.OPTIONAL,
    ...typeOf(isMap ? entryName(field) : field.type),
    ...(isGroup && { type: FieldType.GROUP }),
    proto3Optional: optional === true,
    options: { features: featuresOf(field), ...(typeof packed === 'boolean' && { packed }) },
  };
}

function typeOf(name: string): { type: FieldType; typeName?: string } {
  return SCALAR.test(name)
    ? { type: FieldType[name.toUpperCase() as keyof typeof FieldType] }
    : { type: FieldType.MESSAGE, typeName: name };
}

/** The parser has copied those of the file to each of its top-level types. */
function featuresOf({ options = {} }: ReflectionObject): FeatureSet | undefined {
  const features: unknown = options.features;
  return isRecord(features)
    ? fromJson(FeatureSetSchema, features as JsonObject, { ignoreUnknownFields: true })
    : undefined;
}

function entryName({ name }: FieldBase): string {
  return `${camelCase(`_${name}`)}Entry`;
}

function camelCase(name: string): string {
  return name.replace(/_+(.?)/g, (_, letter: string) => letter.toUpperCase());
}
