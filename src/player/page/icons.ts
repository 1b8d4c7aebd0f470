const SVG = 'http://www.w3.org/2000/svg';

const PATHS = {
  play: 'M5 3v10l8-5z',
  pause: 'M5 3.5v9M11 3.5v9',
  previous: 'M4 3.5v9M12.5 3.5v9L6.5 8z',
  next: 'M12 3.5v9M3.5 3.5v9L9.5 8z',
  up: 'M4 10l4-4 4 4',
  down: 'M4 6l4 4 4-4',
  start: 'M3 4.5L7 8l-4 3.5M8.5 12H13',
  input: 'M2 4.5h12v7.5H2zM5.5 9.5h5M5 7h.01M8 7h.01M11 7h.01',
  signal: 'M9 2L4 9h4l-1 5 5-7H8z',
  resize: 'M9.5 3H13v3.5M6.5 13H3V9.5M13 3L3 13',
  wait: 'M8 2.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM8 5v3l2 1.5',
  call: 'M3 5.5h10L10.5 3M13 10.5H3L5.5 13',
  stderr: 'M8 2.5l6 10.5H2zM8 6.5V9M8 11h.01',
  file: 'M4 2.5h5l3 3v8H4zM9 2.5v3h3',
  exit: 'M4 14V2.5M4 3h8l-2 3 2 3H4',
  difference: 'M8 2.5v7M4.5 6h7M4.5 13h7',
};

export function icon(name: keyof typeof PATHS): SVGElement {
  const [svg, path] = [document.createElementNS(SVG, 'svg'), document.createElementNS(SVG, 'path')];
  svg.setAttribute('viewBox', '0 0 16 16');
  svg.setAttribute('class', `icon icon-${name}`);
  svg.setAttribute('aria-hidden', 'true');
  path.setAttribute('d', PATHS[name]);
  svg.append(path);
  return svg;
}
