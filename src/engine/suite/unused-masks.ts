import { excerpt } from '../../base/display';
import { splitLines } from '../../base/lines';
import { startOf, warningAt, type Problem } from '../../base/source';
import { SHORT_BUDGET_MS, unlessOutOfTime } from '../../compare/budget';
import { shapesIn } from '../../compare/file-names';
import { lineTest, maskSpans, patternOf } from '../../compare/masks';
import { textsIn } from '../../model/channels';
import { placeInMetadata, type Fixture } from '../../model/fixture';
import { maskOf, type MaskEntry } from '../../model/mask-schema';
import { recordedRun } from '../../model/run';
import { formatOf } from '../../model/schema';
import { placeInConfig, type Project } from '../../project/project';

interface Candidate {
  entry: MaskEntry;
  /** Its position in `masks`. */
  index: number;
  pattern: string;
}

/** Follows which masks match something as the fixtures of one project go by. */
export class MaskUse {
  private unmatched: Candidate[];
  private sawFixture = false;
  /** Tried once, or a runaway pattern would cost its budget in every fixture that has it. */
  private readonly tooSlow = new Set<string>();

  constructor(private readonly project: Project) {
    this.unmatched = candidatesIn(project.config.masks);
  }

  /** Whether another fixture could change what is said of the config. */
  get isUndecided(): boolean {
    return this.unmatched.length > 0;
  }

  countTowardsConfig(fixture: Fixture): void {
    this.sawFixture = true;
    this.unmatched = this.unmatchedIn(fixture, this.unmatched);
  }

  unusedInFixture(fixture: Fixture): Problem[] {
    return this.unmatchedIn(fixture, candidatesIn(fixture.metadata.masks)).map(({ entry, index }) =>
      warningAt(placeInMetadata(fixture, ['masks', index]), message(entry, "this fixture's")),
    );
  }

  unusedInConfig(): Problem[] {
    if (!this.sawFixture) return [];
    return this.unmatched.map(({ entry, index }) => {
      const place = placeInConfig(this.project, ['masks', index]) ?? startOf(this.project.root);
      return warningAt(place, message(entry, "any fixture's"));
    });
  }

  /** One that runs out of time might have matched, so it is not among them. */
  private unmatchedIn(fixture: Fixture, candidates: readonly Candidate[]): Candidate[] {
    if (candidates.length === 0) return [];
    const lines = recordedRun(fixture).flatMap(({ output, exit }) => {
      const names =
        formatOf(fixture.metadata) >= 2
          ? [...shapesIn(output)].flatMap(([name, { link = '' }]) => [name, link])
          : [];
      return [...textsIn(output), ...names, exit.runError ?? ''].flatMap(splitLines);
    });
    return candidates.filter(({ entry, pattern }) => {
      if (this.tooSlow.has(pattern)) return false;
      const spansIn = maskSpans([entry]);
      const isUsedIn = maskOf(entry).anyOrder ? lineTest(entry) : (line: string) => spansIn(line).length > 0;
      const matches = unlessOutOfTime(SHORT_BUDGET_MS, () => lines.some(isUsedIn));
      if (matches === undefined) this.tooSlow.add(pattern);
      return matches === false;
    });
  }
}

/** `instants` and `json` have no pattern: they change what counts as equal, and need match nothing. */
function candidatesIn(masks: readonly MaskEntry[] = []): Candidate[] {
  return masks.flatMap((entry, index) => {
    const pattern = patternOf(entry);
    return pattern === undefined ? [] : [{ entry, index, pattern }];
  });
}

function message(entry: MaskEntry, whose: string): string {
  const { name, preset, pattern = '' } = maskOf(entry);
  return `the mask "${excerpt(name ?? preset ?? pattern)}" matches nothing in ${whose} recorded text. Correct or remove it.`;
}
