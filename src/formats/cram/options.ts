import path from 'node:path';
import { parseArgs } from 'node:util';
import { splitCommandLine } from '../../base/shell-words';
import { errorAt, failure, startOf, type Companions, type Parsed, type Source } from '../../base/source';
import type { Disk } from '../format';
import { isTrafficFile } from '../transcript/traffic-file';
import { readSections, type Sections } from './options-file';

/** Those of cram's and prysk's options that decide a result. */
export interface Options {
  /** The one whose options were found. With none, a file may be either's. */
  tool?: Tool;
  shell: string[];
  indent: number;
  preserveEnv: boolean;
  dos2unix: boolean;
  escape7bit: boolean;
}

const TOOLS = ['cram', 'prysk'] as const;
type Tool = (typeof TOOLS)[number];

const FLAGS = {
  shell: { type: 'string' },
  'shell-opts': { type: 'string' },
  indent: { type: 'string' },
  'preserve-env': { type: 'boolean', short: 'E' },
  dos2unix: { type: 'boolean' },
  escape7bit: { type: 'boolean' },
} as const;

export function isOptionsFile(file: string): boolean {
  return TOOLS.some((tool) => path.basename(file) === `.${tool}rc`);
}

/** The tools read their file in the folder where they are started. Here it is the nearest above the transcript. */
export function gatherOptions(file: string, disk: Disk): Companions {
  const named = TOOLS.map((tool) => tool.toUpperCase());
  return {
    files: named.flatMap(
      (name) =>
        disk.nearest(path.dirname(file), disk.variable(`${name}RC`) ?? `.${name.toLowerCase()}rc`) ?? [],
    ),
    folders: [],
    variables: Object.fromEntries(
      named.flatMap((name) => (disk.variable(name)?.trim() ? [[name, disk.variable(name) ?? '']] : [])),
    ),
  };
}

export function optionsOf({ path: file, companions }: Source): Parsed<Options> {
  const files: { name: string; sections: Sections }[] = [];
  for (const each of companions?.files.filter((one) => !isTrafficFile(one.path)) ?? []) {
    const sections = readSections(each);
    if (!sections.ok) return sections;
    files.push({ name: path.basename(each.path), sections: sections.value });
  }
  const found = TOOLS.flatMap((tool) => {
    const holder = files.find(({ name, sections }) => sections.has(tool) || name === `.${tool}rc`);
    const variable = companions?.variables[tool.toUpperCase()];
    return holder || variable ? { tool, holder, variable } : [];
  });
  const { tool, holder, variable } = found[0] ?? {};
  const words = variable === undefined ? [] : splitCommandLine(variable);
  if (typeof words === 'string')
    return failure(errorAt(startOf(file), `cannot read the variable ${tool?.toUpperCase() ?? ''}: ${words}`));
  const { values } = parseArgs({ args: words, options: FLAGS, strict: false });
  const section = tool && holder?.sections.get(tool);

  const valueOf = (key: keyof typeof FLAGS) => values[key]?.toString() ?? section?.get(key)?.value;
  const refuse = (key: keyof typeof FLAGS, why: string) =>
    failure(
      errorAt(
        (key in values ? undefined : section?.get(key)?.place) ?? startOf(file),
        `the option "${key}" ${why}`,
      ),
    );
  const isOn = (key: keyof typeof FLAGS) => /^(?:1|yes|true|on)$/i.test(valueOf(key) ?? '');

  const indent = valueOf('indent') ?? '2';
  if (!/^\d{1,2}$/.test(indent)) return refuse('indent', 'must be a number of spaces, such as 2.');
  const shellOptions = valueOf('shell-opts') ? splitCommandLine(valueOf('shell-opts') ?? '') : [];
  if (typeof shellOptions === 'string') return refuse('shell-opts', `cannot be read: ${shellOptions}`);
  const unclear = (['preserve-env', 'dos2unix', 'escape7bit'] as const).find(
    (key) => !isOn(key) && !/^(?:0|no|false|off)$/i.test(valueOf(key) ?? '0'),
  );
  if (unclear) return refuse(unclear, 'must be true or false.');
  const options = {
    tool: found.length === 1 ? tool : undefined,
    shell: [valueOf('shell') ?? '/bin/sh', ...shellOptions, '-'],
    indent: Number(indent),
    preserveEnv: isOn('preserve-env'),
    dos2unix: isOn('dos2unix'),
    escape7bit: isOn('escape7bit'),
  };
  return { ok: true, value: options };
}
