import type { DescriptorProto, EnumDescriptorProto, FileDescriptorProto } from '@bufbuild/protobuf/wkt';

/** A message or an enum. */
export interface TypeSymbol {
  /** In full, with a leading dot. */
  name: string;
  file: FileDescriptorProto;
  /** Undefined for an enum. */
  message: DescriptorProto | undefined;
  /** The top-level type that it is, or is nested in. */
  outermost: DescriptorProto | EnumDescriptorProto;
}

export function scopeOf(file: FileDescriptorProto): string {
  return file.package === '' ? '' : `.${file.package}`;
}

export function symbolsOf(file: FileDescriptorProto): TypeSymbol[] {
  const within = (
    scope: string,
    messages: DescriptorProto[],
    enums: EnumDescriptorProto[],
    outer?: TypeSymbol['outermost'],
  ): TypeSymbol[] => [
    ...enums.map((each) => ({
      name: `${scope}.${each.name}`,
      file,
      message: undefined,
      outermost: outer ?? each,
    })),
    ...messages.flatMap((message) => {
      const [name, outermost] = [`${scope}.${message.name}`, outer ?? message];
      return [
        { name, file, message, outermost },
        ...within(name, message.nestedType, message.enumType, outermost),
      ];
    }),
  ];
  return within(scopeOf(file), file.messageType, file.enumType);
}
