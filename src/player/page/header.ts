import type { PlayerRequest, PageContent } from '../model';
import { box, button, element, inline } from './dom';
import { icon } from './icons';
import type { Playhead } from './playhead';

export type Ask = (request: PlayerRequest) => void;

/** Without an editor to `ask`, there is nothing to offer. */
export function header({ timeline }: Playhead, ask: Ask | undefined): HTMLElement {
  const { name, command, laterCommands, description } = timeline;
  return element(
    'header',
    {},
    box(
      'naming',
      element('h1', {}, name),
      element(
        'code',
        { title: command },
        inline('prompt', '$ '),
        command,
        laterCommands !== undefined && inline('prompt', ` and ${laterCommands} more`),
      ),
      description !== undefined && element('p', {}, description),
    ),
    ask &&
      button(
        { class: 'secondary', title: 'Run the program again, and compare' },
        () => ask({ kind: 'replay' }),
        'Replay',
      ),
  );
}

/** The verdict of a failed replay, with its remedy. */
export function verdictBar(
  playhead: Playhead,
  { outputId, notice }: PageContent,
  ask: Ask | undefined,
): HTMLElement | undefined {
  const { comparison, actions } = playhead.timeline;
  if (!comparison)
    return notice === undefined ? undefined : element('div', { class: 'verdict', role: 'status' }, notice);
  const { verdict, reason } = comparison;
  const differences = actions.filter(({ kind }) => kind === 'difference');
  const position = inline('size');
  playhead.follow(() => {
    const index = differences.findIndex((action) => action === playhead.action);
    position.textContent = `${index === -1 ? '–' : index + 1} of ${differences.length}`;
  });
  const step = (name: 'up' | 'down', label: string, key: string, direction: 1 | -1) =>
    button(
      { class: 'tool', 'aria-label': label, title: `${label} (${key})` },
      () => playhead.stepToDifference(direction),
      icon(name),
    );
  const remedy = (label: string, request: PlayerRequest) =>
    ask && button({ class: 'primary' }, () => ask(request), label);
  return box(
    `verdict ${verdict}`,
    inline('chip', verdict),
    element(
      'span',
      { class: 'reason', role: 'status' },
      reason,
      notice !== undefined && inline('notice', notice),
    ),
    box(
      'stepper',
      position,
      step('up', 'Previous difference', 'P', -1),
      step('down', 'Next difference', 'N', 1),
    ),
    verdict === 'changed' && outputId !== undefined && remedy('Bless', { kind: 'bless', outputId }),
    verdict === 'diverged' && remedy('Record again', { kind: 'recordAgain' }),
  );
}
