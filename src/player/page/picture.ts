import { box, button, element } from './dom';
import { icon } from './icons';

export function pictureUrl(pictures: readonly string[], index: number): string {
  return `data:image/png;base64,${pictures[index] ?? ''}`;
}

/** One of a flow's pictures at a time. */
export class PictureView {
  readonly view = box('picture');
  private shown: number | string | undefined;

  constructor(
    private readonly pictures: readonly string[],
    private readonly label: string,
  ) {}

  /** Its index, or a text to stand in its place. */
  show(picture: number | string): void {
    if (picture === this.shown) return;
    this.shown = picture;
    this.view.replaceChildren(
      typeof picture === 'string'
        ? picture
        : element('img', { src: pictureUrl(this.pictures, picture), alt: this.label }),
    );
  }
}

/** A pane that can take the whole stage, since several pictures side by side are small. */
export function picturePane(
  title: string,
  side: string,
  note: HTMLElement,
  ...content: HTMLElement[]
): HTMLElement {
  const label = `Enlarge: ${title}`;
  const enlarge = button(
    { class: 'tool', 'aria-label': label, title: label, 'aria-pressed': 'false' },
    () => (enlarge.ariaPressed = String(pane.classList.toggle('enlarged'))),
    icon('resize'),
  );
  const bar = box('bar', element('h2', {}, title), note, enlarge);
  const pane: HTMLElement = element('section', { class: `pane ${side}` }, bar, ...content);
  return pane;
}
