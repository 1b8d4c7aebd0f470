import path from 'node:path';
import { visible } from '../base/display';
import type { Result, Verdict } from '../compare/result';
import { failureText } from '../engine/report/diff-text';
import { writeReport } from './report-file';
import { shownPath, shownPlace, type Targets } from './targets';

const ELEMENT_BY_VERDICT: Record<Verdict, 'failure' | 'error' | 'skipped' | undefined> = {
  passed: undefined,
  changed: 'failure',
  unstable: 'failure',
  diverged: 'failure',
  errored: 'error',
  skipped: 'skipped',
};

/** libxml2, which many report readers use, refuses a text of more than ten million bytes. */
const MAX_TEXT_LENGTH = 1_000_000;

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** It throws if the report would replace a fixture or a config, as a glob after "--junit" asks for by accident. */
export async function checkJunitFile(file: string, { fixtures, projects }: Targets): Promise<void> {
  const { findObjection } = await import('../engine/export/destination');
  const objection = findObjection(path.resolve(file), fixtures, projects);
  if (objection !== undefined) throw new Error(`cannot write the JUnit report "${file}": ${objection}`);
}

export function writeJunit(file: string, results: readonly Result[]): void {
  writeReport('JUnit', file, junitReport(results));
}

function junitReport(results: readonly Result[]): string {
  const count = (element: string) =>
    results.filter(({ verdict }) => ELEMENT_BY_VERDICT[verdict] === element).length;
  const totals = {
    name: 'retake',
    tests: results.length,
    failures: count('failure'),
    errors: count('error'),
    time: seconds(results.reduce((sum, result) => sum + result.durationMs, 0)),
  };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes(totals)}>`,
    `  <testsuite${attributes({ ...totals, skipped: count('skipped') })}>`,
    ...results.map(testCase),
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}

function testCase(result: Result): string {
  const name = shownPath(result.path);
  const identity = { name, classname: path.posix.dirname(name), file: name };
  const start = `    <testcase${attributes({ ...identity, time: seconds(result.durationMs) })}`;
  const element = ELEMENT_BY_VERDICT[result.verdict];
  const warnings = result.warnings?.map(({ message }) => `warning: ${message}\n`).join('');
  const log = warnings ? `\n      <system-err>${escaped(warnings)}</system-err>` : '';
  if (!element) return log ? `${start}>${log}\n    </testcase>` : `${start}/>`;
  const { reason: message, place } = result;
  const text = `${place ? `${shownPlace(place)}: ` : ''}${failureText(result, MAX_TEXT_LENGTH)}\n`;
  const outcome =
    element === 'skipped'
      ? `<skipped${attributes({ message })}/>`
      : `<${element}${attributes({ type: result.verdict, message })}>${escaped(text)}</${element}>`;
  return `${start}>\n      ${outcome}${log}\n    </testcase>`;
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => {
      // A parser turns a raw tab or newline in an attribute into a space.
      const text = escaped(String(value)).replaceAll('\t', '&#9;').replaceAll('\n', '&#10;');
      return ` ${name}="${text}"`;
    })
    .join('');
}

/** XML has no spelling at all for most controls, lone surrogates, U+FFFE and U+FFFF, so they are pictured. */
function escaped(text: string): string {
  return shortened(visible(text))
    .replaceAll('\ufffe', '‹U+FFFE›')
    .replaceAll('\uffff', '‹U+FFFF›')
    .replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);
}

function shortened(text: string): string {
  if (text.length <= MAX_TEXT_LENGTH) return text;
  return `${text.slice(0, MAX_TEXT_LENGTH).toWellFormed()}\n… and more, which "retake run --verbose" shows\n`;
}

function seconds(milliseconds: number): string {
  return (milliseconds / 1000).toFixed(3);
}
