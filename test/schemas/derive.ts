import { isDeepStrictEqual } from 'node:util';
import { toJsonSchema, type JsonSchema } from '@valibot/to-json-schema';
import type { GenericSchema, LazySchema } from 'valibot';
import { PRESET_NAMES, PRESETS } from '../../src/model/presets';
import { eventData, fixtureSchema } from '../../src/model/schema';
import {
  configSchema,
  DEFAULT_FIXTURES,
  DEFAULT_STALL_MS,
  DEFAULT_TIMEOUT_MS,
} from '../../src/project/config';
import { CONFIG } from './config-descriptions';
import type { Descriptions } from './descriptions';
import { EVENTS, FIXTURE } from './fixture-descriptions';

export interface Derived {
  file: string;
  schema: object;
  /** Keys with no description, and descriptions of no key. */
  faults: string[];
}

/** The last two are VS Code's own keywords. */
const HEADER = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  allowComments: true,
  allowTrailingCommas: true,
};

export function deriveSchemas(): Derived[] {
  return [deriveFixture(), deriveConfig()];
}

function deriveFixture(): Derived {
  const root = convert(fixtureSchema);
  const faults = describe(root, FIXTURE, 'fixture');
  const kinds = Object.entries(eventData).map(([kind, definition]) => {
    const data = convert(definition);
    if (data.properties?.signal) property(data, 'signal').examples = ['interrupt', 'terminated'];
    faults.push(...describe(data, EVENTS[kind] ?? {}, kind));
    return { kind, data };
  });

  const event = property(root, 'events').items as JsonSchema;
  // Any kind is valid, and the known ones are offered.
  Object.assign(property(event, 'kind'), {
    anyOf: [
      { enum: kinds.map(({ kind }) => kind), enumDescriptions: kinds.map(({ data }) => data.description) },
      { type: 'string' },
    ],
  });
  event.allOf = kinds.map(({ kind, data }) => ({
    if: { properties: { kind: { const: kind } }, required: ['kind'] },
    then: { properties: { data: { ...data, type: ['object', 'null'] } } },
  }));
  // With no "type" and no "required", JSON that has neither key passes: it is not a fixture.
  const schema = {
    ...HEADER,
    title: 'Retake fixture',
    properties: root.properties,
    dependencies: { events: ['metadata'] },
  };
  return { file: 'syntaxes/fixture.schema.json', schema, faults };
}

function deriveConfig(): Derived {
  const root = convert(configSchema);
  property(root, 'fixtures').default = DEFAULT_FIXTURES;
  property(root, 'timeoutMs').default = DEFAULT_TIMEOUT_MS;
  property(root, 'stallMs').default = DEFAULT_STALL_MS;
  const faults = describe(root, CONFIG, 'config');
  return {
    file: 'syntaxes/config.schema.json',
    schema: { ...HEADER, title: 'Retake config', ...root },
    faults,
  };
}

/** A check written as code has no counterpart, and is left to Retake's own diagnostics. */
function convert(definition: GenericSchema): JsonSchema {
  const schema = toJsonSchema(definition, {
    errorMode: 'ignore',
    overrideSchema({ valibotSchema, jsonSchema }) {
      if (valibotSchema.type === 'lazy') {
        // These choose a definition by whether they are given an object, an array, one of arrays or a scalar.
        const { getter } = valibotSchema as LazySchema<GenericSchema>;
        return { anyOf: [...new Set([{}, [], [[]], ''].map(getter))].map(convert) };
      }
      if (isDeepStrictEqual(jsonSchema.enum, PRESET_NAMES)) {
        const enumDescriptions = PRESET_NAMES.map((name) => PRESETS[name].description);
        return { ...jsonSchema, enumDescriptions } as JsonSchema;
      }
      const [inner] = jsonSchema.anyOf ?? [];
      // One list of types gets a more exact message from the editor than a choice of schemas.
      return valibotSchema.type === 'nullish' && typeof inner === 'object' && typeof inner.type === 'string'
        ? { ...inner, type: [inner.type, 'null'] }
        : undefined;
    },
  });
  const { $defs = {} } = schema;
  delete schema.$schema;
  delete schema.$defs;
  // Each use of a shared definition gets a copy, for a description of its own.
  return JSON.parse(JSON.stringify(schema), (_, node: JsonSchema | null) =>
    node?.$ref ? structuredClone($defs[node.$ref.replace('#/$defs/', '')]) : node,
  ) as JsonSchema;
}

function property(schema: JsonSchema, key: string): JsonSchema {
  const found = schema.properties?.[key];
  if (typeof found !== 'object') throw new Error(`the definition has no key "${key}" any more`);
  return found;
}

function describe(root: JsonSchema, descriptions: Descriptions, owner: string): string[] {
  const faults: string[] = [];
  const unused = new Set(Object.keys(descriptions));
  const visit = (schema: unknown, path: string, isKey: boolean) => {
    if (typeof schema !== 'object' || schema === null) return;
    const node = schema as JsonSchema;
    if (isKey) {
      node.description = descriptions[path];
      unused.delete(path);
      if (!node.description) faults.push(`${owner}: "${path}" has no description`);
    }
    const under = (key: string) => (path ? `${path}.${key}` : key);
    for (const [key, child] of Object.entries(node.properties ?? {})) visit(child, under(key), true);
    visit(node.additionalProperties, under('*'), true);
    visit(node.items, `${path}[]`, false);
    for (const choice of [...(node.anyOf ?? []), ...(node.oneOf ?? [])]) visit(choice, path, false);
  };
  visit(root, '', owner in eventData);
  return [
    ...new Set(faults),
    ...[...unused].map((path) => `${owner}: "${path}" is described, but is no key`),
  ];
}
