import type { Node } from 'jsonc-parser';
import { SymbolKind, type DocumentSymbol } from 'vscode-languageserver/node';
import { describeFile, kindOf, shapeOf } from '../../model/file-shapes';
import { eventsIn, stepOfEvent, type FixtureEvent } from '../../model/fixture';
import { describeAction } from '../../model/flow';
import { awaitedText } from '../../model/terminal';
import { describeTraffic, descriptionOf, isTraffic } from '../../model/traffic';
import { textOf } from '../../player/grid';
import { commandLabel, exitLabel, label } from './labels';
import type { Reading } from './reading';
import { readableDuration } from './times';

/** The command, then each event. */
export function symbolsOf(reading: Reading): DocumentSymbol[] {
  const symbol = (node: Node | undefined, [name, kind]: [string, SymbolKind], detail?: string) => {
    if (!node) return [];
    const range = reading.rangeOf(node);
    const selectionRange = reading.rangeOf({ offset: node.offset, length: 1 });
    // "Go to Symbol" would draw "$(name)" as an icon.
    return { name: name.replaceAll('$(', '$\u200b('), detail, kind, range, selectionRange };
  };
  const { fixture } = reading;
  return [
    symbol(reading.nodeAt('metadata'), [commandLabel(fixture), SymbolKind.Module]),
    ...eventsIn(fixture).map((event) =>
      symbol(
        reading.nodeAt('events', event.index),
        describe(reading, event),
        reading.nodeAt('events', event.index, 'time_ms') && readableDuration(event.timeMs),
      ),
    ),
  ].flat();
}

function describe(reading: Reading, event: FixtureEvent): [string, SymbolKind] {
  if (isTraffic(event)) {
    const [line, { outline }] = [describeTraffic(event), descriptionOf(event)];
    return [outline === undefined ? line : `${line.charAt(0)} ${label(outline)}`, SymbolKind.Method];
  }
  switch (event.kind) {
    case 'stdout':
    case 'stderr':
    case 'stdin': {
      const first = reading.passagesOf(event).find(({ runs }) => /\S/.test(textOf(runs)));
      const start = label(textOf(first?.runs ?? []).trimStart());
      const kinds = { stdout: SymbolKind.String, stderr: SymbolKind.Event, stdin: SymbolKind.Variable };
      return [start ? `${event.kind}: ${start}` : event.kind, kinds[event.kind]];
    }
    case 'file': {
      const shape = shapeOf(event.data);
      return [`${kindOf(shape)} ${label(describeFile(event.data.path, shape))}`, SymbolKind.File];
    }
    case 'screen': {
      // Its first lines are mostly those of the screen before.
      const last = reading.passagesOf(event).findLast(({ runs }) => /\S/.test(textOf(runs)));
      return [last ? `screen: ${label(textOf(last.runs).trim())}` : 'screen', SymbolKind.String];
    }
    case 'action':
      return [label(describeAction(event.data)), SymbolKind.Operator];
    case 'page':
      return ['page', SymbolKind.String];
    case 'screenshot':
      return [`screenshot ${label(event.data.file)}`, SymbolKind.File];
    case 'uncaught':
      return [`uncaught ${label(event.data.message)}`, SymbolKind.Event];
    case 'resize':
      return [`resize to ${event.data.cols}×${event.data.rows}`, SymbolKind.Operator];
    case 'wait':
      return [`wait for ${label(awaitedText(event.data))}`, SymbolKind.Operator];
    case 'signal':
      return [`signal ${event.data.signal}`, SymbolKind.Operator];
    case 'exit':
      return [exitLabel(stepOfEvent(reading.fixture, event)), SymbolKind.Constant];
    case 'run':
      return [commandLabel(stepOfEvent(reading.fixture, event)), SymbolKind.Module];
    case 'other':
      return [label(event.name) || 'event', SymbolKind.Object];
  }
}
