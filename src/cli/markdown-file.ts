import path from 'node:path';
import { findObjection } from '../engine/export/destination';
import { readHead, realPathOf, statOf } from '../os/disk';
import { unlessThrown } from '../base/unless-thrown';
import { MARKER, printMarkdown, SUMMARY_BYTES } from './markdown';
import { markdownReport, type RunSummary } from './markdown-report';
import { writeReport } from './report-file';
import type { Targets } from './targets';

/**
 * Takes `file` for the report of `run --markdown`, and returns what writes it. It throws if that would replace
 * anything but an earlier report, as "retake run --markdown README.md" asks for by accident.
 */
export function openMarkdownFile(
  file: string,
  { fixtures, projects }: Targets,
  junit?: string,
): (summary: RunSummary) => void {
  const isSame = (other?: string) =>
    !!other && realPathOf(path.resolve(other)) === realPathOf(path.resolve(file));
  const stats = statOf(file);
  // GitHub gives each step a new one, to which the step's commands add.
  const adds = isSame(process.env.GITHUB_STEP_SUMMARY);
  const hasContent = !!stats?.isFile() && stats.size > 0;
  const isReport =
    hasContent && (adds || unlessThrown(() => readHead(file, MARKER.length).toString()) === MARKER);
  const objection = [
    file === '' && 'it has no name. Check the variable that should hold it.',
    isSame(junit) && 'that is the JUnit report. Name another file.',
    (!isReport || fixtures.some((each) => statOf(each)?.ino === stats?.ino)) &&
      findObjection(path.resolve(file), fixtures, projects),
    hasContent && !isReport && 'it holds something else than a report. Name another file, or delete it.',
  ].find(Boolean);
  if (objection) throw new Error(`cannot write the Markdown report "${file}": ${objection}`);

  const write = (text: string) => writeReport('Markdown', file, text, adds ? 'a' : 'w');
  // Or an earlier run's report would stand for one that is killed.
  if (!adds && (!stats || stats.isFile()))
    write(printMarkdown({ heading: 'Retake: the run did not finish', lead: [], entries: [], remedy: '' }));
  return (summary) => {
    const used = adds ? (statOf(file)?.size ?? 0) : 0;
    write((used > 0 ? '\n' : '') + markdownReport(summary, SUMMARY_BYTES - used));
  };
}
