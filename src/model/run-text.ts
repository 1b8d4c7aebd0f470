import { NO_NEWLINE, visible } from '../base/display';
import { splitLines, withoutNewline } from '../base/lines';
import { inputOf, STREAMS, type Output } from './channels';
import { hasFailed, type Exit } from './exit';
import { describeFile, kindOf } from './file-shapes';
import { eventsIn, eventsOf, firstStep, shownStep, stepAt, type Fixture, type OneStep } from './fixture';
import { describeAction, isFlow } from './flow';
import { describeKeys } from './keys';
import { recordedRun, type Actual } from './run';
import { nameOfPicture } from './screenshots';
import { awaitedText } from './terminal';
import { describeTraffic, readableContent, readMessage, trafficOf, type TrafficEvent } from './traffic';

/**
 * A run as a person reads it: the fixture's inputs with the given output and exit. Recorded text is
 * indented, so it can never pass for a heading. syntaxes/ holds the grammar.
 */
export function printRunText(fixture: Fixture, run: readonly Pick<Actual, 'output' | 'exit'>[]): string {
  return run.map(({ output, exit }, index) => printStep(stepAt(fixture, index), output, exit)).join('\n');
}

function printStep(fixture: OneStep, output: Output, exit: Exit): string {
  const step = firstStep(fixture);
  const env = Object.entries(step.env ?? {}).map(([name, value]) => `${name}=${value}`);
  const stdin = eventsOf(fixture, 'stdin').map(inputOf);
  const sections = [
    `$ ${shownStep({ ...step, args: [...env, ...step.args] })}\n`,
    ...(output.screens
      ? screensAndInput(fixture, output.screens)
      : [section('stdin', stdin.join('')), ...STREAMS.map((stream) => section(stream, output[stream]))]),
    ...(isFlow(fixture) ? viewsAndActions(fixture, output) : []),
    ...files(output),
    ...(output.screens ? [] : eventsOf(fixture, 'signal')).map(({ data }) =>
      heading(`signal ${data.signal}`),
    ),
    // Retake ends the program of a flow, unless it has ended by itself.
    isFlow(fixture) && (exit.code ?? exit.signal) === undefined
      ? ''
      : heading(describeExit(exit)) + (exit.runError === undefined ? '' : body(`${exit.runError}\n`)),
    calls(fixture),
  ];
  return sections.filter(Boolean).join('\n');
}

export function recordedRunText(fixture: Fixture): string {
  return printRunText(fixture, recordedRun(fixture));
}

/** Screens have no numbers here, or one more step would change every heading after it. */
function screensAndInput(fixture: OneStep, screens: readonly string[]): string[] {
  const rest = screens.values();
  const screen = (text: string | undefined) => (text === undefined ? '' : heading('screen') + body(text));
  const printed = eventsIn(fixture).map((event) => {
    switch (event.kind) {
      case 'screen':
        return screen(rest.next().value);
      case 'stdin':
        return section('stdin', `${describeKeys(inputOf(event)).replaceAll('\n', '⏎')}\n`);
      case 'signal':
        return heading(`signal ${event.data.signal}`);
      case 'resize':
        return heading(`resize to ${event.data.cols}×${event.data.rows}`);
      case 'wait':
        return heading(`wait for ${awaitedText(event.data)}`);
      default:
        return '';
    }
  });
  return [...printed, ...Array.from(rest, screen)];
}

function viewsAndActions(fixture: OneStep, { pages = [], screenshots = [] }: Output): string[] {
  const [restOfPages, restOfScreenshots] = [pages.values(), screenshots.values()];
  return eventsIn(fixture).map((event) => {
    switch (event.kind) {
      case 'action':
        return heading(describeAction(event.data));
      case 'uncaught':
        return section('uncaught', `${event.data.message}\n`);
      case 'page': {
        const text = restOfPages.next().value;
        return text === undefined ? '' : heading('page') + body(text);
      }
      case 'screenshot': {
        const screenshot = restOfScreenshots.next().value;
        return screenshot ? section(`screenshot ${event.data.file}`, nameOfPicture(screenshot.png)) : '';
      }
      default:
        return '';
    }
  });
}

function files(output: Output): string[] {
  return [...(output.shapes ?? output.files).keys()].sort().map((name) => {
    const shape = output.shapes?.get(name) ?? {};
    return heading(`${kindOf(shape)} ${describeFile(name, shape)}`) + body(output.files.get(name) ?? '');
  });
}

function calls(fixture: OneStep): string {
  const printCall = (event: TrafficEvent) => {
    const detail = readableContent(readMessage(event));
    return `${describeTraffic(event)}\n${detail ? body(`${withoutNewline(detail)}\n`) : ''}`;
  };
  const events = trafficOf(fixture);
  return events.length === 0 ? '' : heading('calls') + events.map(printCall).join('');
}

export function describeExit(exit: Exit): string {
  if (exit.signal !== undefined) return `exit by ${exit.signal}`;
  if (exit.code !== undefined) return `exit ${exit.code}`;
  return hasFailed(exit) ? 'exit with failure' : 'exit 0';
}

function section(title: string, text: string): string {
  return text === '' ? '' : heading(title) + body(text);
}

function heading(title: string): string {
  return `[${visible(title).replaceAll('\n', '⏎')}]\n`;
}

function body(text: string): string {
  const lines = splitLines(visible(text)).map((line) => `  ${withoutNewline(line)}\n`);
  return lines.join('') + (text === '' || text.endsWith('\n') ? '' : `${NO_NEWLINE}\n`);
}
