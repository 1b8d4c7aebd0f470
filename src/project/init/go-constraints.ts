import path from 'node:path';
import { PLATFORM } from '../../os/platform';

/** As Go names them. */
export interface GoPlatform {
  os: string;
  arch: string;
}

const SYSTEMS =
  'aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris wasip1 windows zos';
const ARCHITECTURES =
  '386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32 mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm';
const anyOf = (names: string) => names.replaceAll(' ', '|');
const NAME_ENDING = new RegExp(String.raw`^[^.]+?(?:_(${anyOf(SYSTEMS)}))?(?:_(${anyOf(ARCHITECTURES)}))?\.`);
/** Packages that exist for one system only. A file that imports one often has no constraint of its own. */
const ONE_SYSTEM = /^(?:import)?\s*(?:\w+\s+)?"(?:syscall\/(js)|golang\.org\/x\/sys\/(windows|plan9))[/"]/m;

const GO_NAMES: Record<string, string> = { win32: 'windows', sunos: 'solaris', x64: 'amd64', ia32: '386' };
const HERE = { os: GO_NAMES[PLATFORM.os] ?? PLATFORM.os, arch: GO_NAMES[PLATFORM.arch] ?? PLATFORM.arch };

/** Whether a plain `go build` can build this file. See "go help buildconstraint". */
export function isBuilt(file: string, source: string, { os, arch }: GoPlatform = HERE): boolean {
  const holds = (tag: string) =>
    [os, arch, 'cgo', 'gc'].includes(tag) || /^go1\.\d+$/.test(tag) || (tag === 'unix' && os !== 'windows');
  const implied = [NAME_ENDING.exec(path.basename(file)), ONE_SYSTEM.exec(source)].flatMap(
    (match): (string | undefined)[] => match?.slice(1) ?? [],
  );
  if (!implied.every((tag) => tag === undefined || holds(tag))) return false;
  const [header = ''] = source.split(/^package\b/m, 1);
  const [, constraint] = /^\/\/go:build (.*)/m.exec(header) ?? [];
  const older = Array.from(header.matchAll(/^\/\/\s*\+build (.*)/gm), ([, line = '']) =>
    line.trim().replace(/\s+/g, '||').replaceAll(',', '&&'),
  );
  return (constraint === undefined ? older : [constraint]).every((each) => evaluate(each, holds));
}

function evaluate(expression: string, holds: (tag: string) => boolean): boolean {
  const inner = /\(([^()]*)\)/.exec(expression);
  if (inner)
    return evaluate(expression.replace(inner[0], evaluate(inner[1] ?? '', holds) ? 'gc' : '!gc'), holds);
  const isMet = (term: string): boolean =>
    term.startsWith('!') ? !isMet(term.slice(1).trim()) : holds(term);
  return expression.split('||').some((all) => all.split('&&').every((term) => isMet(term.trim())));
}
