type Child = Node | string | false | undefined;

/** A string child is always a text node, so nothing recorded is ever parsed as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | undefined>,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value) made.setAttribute(name, value);
  made.append(...present(children));
  return made;
}

export function box(className: string, ...children: Child[]): HTMLDivElement {
  return element('div', { class: className }, ...children);
}

export function inline(className: string, ...children: Child[]): HTMLSpanElement {
  return element('span', { class: className }, ...children);
}

export function button(
  attributes: Record<string, string>,
  onPress: () => void,
  ...children: Child[]
): HTMLButtonElement {
  const made = element('button', { type: 'button', ...attributes }, ...children);
  made.addEventListener('click', onPress);
  return made;
}

/** For more nodes than a call can take as arguments. */
export function fragment(nodes: Iterable<Node>): DocumentFragment {
  const made = document.createDocumentFragment();
  for (const node of nodes) made.append(node);
  return made;
}

export function present(children: readonly Child[]): (Node | string)[] {
  return children.filter((child) => child !== false && child !== undefined);
}

/** Unlike scrollIntoView, it leaves the page around `container` where it is. */
export function scrollWithin(container: HTMLElement, child: Element, margin = 0): void {
  const [outer, inner] = [container.getBoundingClientRect(), child.getBoundingClientRect()];
  const overhang = (before: number, after: number) =>
    before < 0 ? before : Math.min(before, Math.max(0, after));
  container.scrollTop += overhang(inner.top - outer.top - margin, inner.bottom - outer.bottom + margin);
  container.scrollLeft += overhang(inner.left - outer.left - margin, inner.right - outer.right + margin);
}
