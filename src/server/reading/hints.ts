import type { Node } from 'jsonc-parser';
import type { InlayHint } from 'vscode-languageserver/node';
import type { Range } from '../../base/source';
import { eachStep, eventsOf, stepAt } from '../../model/fixture';
import { isFlow } from '../../model/flow';
import { commandLabel, exitLabel } from './labels';
import type { Reading } from './reading';

/** An event on one line gets its hint after it, and not between its keys. */
function exitNode(reading: Reading, index: number): Node | undefined {
  const event = reading.nodeAt('events', index);
  const range = event && reading.rangeOf(event);
  return range?.start.line === range?.end.line ? event : reading.nodeAt('events', index, 'kind');
}

export function hintsOf(reading: Reading, within: Range): InlayHint[] {
  const { fixture } = reading;
  const hints: InlayHint[] = [];
  for (const step of eachStep(fixture)) {
    const [run] = eventsOf(step, 'run');
    const args = run
      ? reading.nodeAt('events', run.index, 'data', 'args')
      : reading.nodeAt('metadata', 'args');
    if (args) {
      const { start, end } = reading.rangeOf(args);
      const position = start.line === end.line ? end : { ...start, character: start.character + 1 };
      hints.push({ position, label: commandLabel(step), paddingLeft: true });
    }
    const [exit] = eventsOf(step, 'exit');
    const ending = exit
      ? exitNode(reading, exit.index)
      : step === stepAt(fixture, -1) && !isFlow(fixture) && reading.nodeAt('events');
    if (!ending) continue;
    const { end } = reading.rangeOf(ending);
    const comma = fixture.source.text[ending.offset + ending.length] === ',' ? 1 : 0;
    const position = { ...end, character: end.character + comma };
    hints.push({ position, label: exitLabel(step), paddingLeft: true });
  }
  return hints.filter(
    ({ position }) => position.line >= within.start.line && position.line <= within.end.line,
  );
}
