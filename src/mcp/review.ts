import type { FixtureResult, Report } from '../api/index';
import { describeResult, failuresIn, remediesFor, tally } from './report-text';
import { counted, indented, listed, LONGEST_TEXT } from './text';
import type { Part } from './tool';

type Group = Report['groups'][number];
type Screenshot = NonNullable<FixtureResult['screenshots']>[number];

/** Of one answer. Each takes three pictures. */
const MOST_SCREENSHOTS = 3;

/** The latest replay, and which of its changes the agent has been shown. Only those may be blessed. */
export class Review {
  private readonly shown = new Set<string>();

  constructor(readonly report: Report) {}

  /** As many changes as fit one answer, and then the diffs of as many fixtures. */
  showAll(): Part[] {
    const failures = failuresIn(this.report);
    if (failures.length === 0) return [`Nothing differs. ${tally(this.report)}`];
    const room = new Room();
    const changes: Part[] = [];
    const unshown: string[] = [];
    for (const group of this.report.groups) {
      const parts = this.describeGroup(group);
      if (room.take(parts)) {
        changes.push(...parts);
        this.shown.add(group.id);
      } else unshown.push(group.id);
    }
    const diffs: Part[] = [];
    const undiffed: string[] = [];
    for (const result of failures) {
      // The pictures of a changed fixture stand with its changes.
      const parts = describeFixture(result, result.verdict !== 'changed');
      if (room.take(parts)) diffs.push(...parts);
      else undiffed.push(result.fixture);
    }
    return [
      ...changes,
      ...diffs,
      unshown.length > 0
        ? `These changes did not fit. Call diff with each as "change": ${listed(unshown)}`
        : '',
      undiffed.length > 0 ? `These did not fit. Call diff with each as "fixture": ${listed(undiffed)}` : '',
      remediesFor(failures.filter(({ verdict }) => verdict !== 'changed')),
      changes.length > 0 ? 'Call bless with the ids of the changes that you meant to make.' : '',
    ];
  }

  /** Whole, however long it is. */
  showChange(id: string): Part[] {
    const parts = this.describeGroup(this.groupOf(id));
    this.shown.add(id);
    return parts;
  }

  showFixture(fixture: string): Part[] {
    const result = this.report.results.find((each) => each.fixture === fixture);
    if (!result)
      throw new Error('The latest replay has no such fixture. Name it as replay did, or replay it first.');
    const ids = this.report.groups.filter(({ fixtures }) => fixtures.includes(fixture)).map(({ id }) => id);
    return [...describeFixture(result, true), ids.length > 0 ? `Its changes: ${ids.join(', ')}` : ''];
  }

  /** The changes of these ids. It throws unless each has been shown. */
  toBless(ids: readonly string[]): Group[] {
    const groups = ids.map((id) => this.groupOf(id));
    const unread = ids.find((id) => !this.shown.has(id));
    if (unread !== undefined)
      throw new Error(
        `Nothing was written, since you have not read the change ${unread}. Call diff with it as "change".`,
      );
    return groups;
  }

  private groupOf(id: string): Group {
    const { groups, results } = this.report;
    const group = groups.find((each) => each.id === id);
    if (group) return group;
    const unblessable = results.filter(({ verdict }) => verdict === 'diverged' || verdict === 'unstable');
    const lines = [
      `The latest replay has no change with the id ${JSON.stringify(id)}. ${groups.length > 0 ? 'Take an id from diff.' : 'It has nothing to bless.'}`,
      unblessable.length > 0 &&
        `These cannot be blessed: ${listed(unblessable.map(({ fixture }) => fixture))}`,
      remediesFor(unblessable),
    ];
    throw new Error(lines.filter(Boolean).join('\n'));
  }

  private describeGroup({ id, removed, added, fixtures }: Group): Part[] {
    const heading = `Change ${id}, in ${counted(fixtures.length, 'fixture')}: ${listed(fixtures)}`;
    const screenshot = this.report.results
      .flatMap(({ screenshots = [] }) => screenshots)
      .find(({ group }) => group === id);
    if (screenshot) return [heading, ...describeScreenshot(screenshot)];
    const side = (sign: string, text: string) => text && indented(JSON.stringify(text), `  ${sign} `);
    return [[heading, side('-', removed), side('+', added)].filter(Boolean).join('\n')];
  }
}

/** What is left of one answer. */
class Room {
  private characters = LONGEST_TEXT;
  private pictures = MOST_SCREENSHOTS * 3;

  /** False, and it takes nothing, if they do not fit. */
  take(parts: readonly Part[]): boolean {
    const texts = parts.filter((part) => typeof part === 'string');
    const [characters, pictures] = [texts.join('').length, parts.length - texts.length];
    if (characters > this.characters || pictures > this.pictures) return false;
    this.characters -= characters;
    this.pictures -= pictures;
    return true;
  }
}

function describeFixture(result: FixtureResult, withPictures: boolean): Part[] {
  const screenshots = (withPictures && result.screenshots) || [];
  return [
    describeResult(result, true),
    ...screenshots.slice(0, MOST_SCREENSHOTS).flatMap(describeScreenshot),
  ];
}

function describeScreenshot({ name, expected, actual, changed, changedPixels = 0 }: Screenshot): Part[] {
  return [
    ...(expected ? [`Expected ${name}:`, expected] : [`The file of the expected ${name} is missing.`]),
    'Actual:',
    actual,
    ...(changed ? [`Changed, with ${counted(changedPixels, 'pixel')} in red:`, changed] : []),
  ];
}
