const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
] as const;

/** To three digits below a minute, and to the second from there on. */
export function readableDuration(milliseconds: number): string {
  if (!Number.isFinite(milliseconds)) return 'an endless time';
  if (milliseconds < 0) return `-${readableDuration(-milliseconds)}`;
  if (milliseconds === 0) return '0 ms';
  const rounded = Number(milliseconds.toPrecision(3));
  const scaled = (factor: number) => Number((rounded * factor).toPrecision(3));
  if (rounded < 0.001) return `${scaled(1e6)} ns`;
  if (rounded < 1) return `${scaled(1000)} µs`;
  if (rounded < 1000) return `${rounded} ms`;
  if (rounded < 60_000) return `${scaled(0.001)} s`;
  let left = Math.round(milliseconds / 1000);
  const parts = UNITS.flatMap(([unit, seconds]) => {
    const count = Math.floor(left / seconds);
    left %= seconds;
    return count > 0 ? `${count} ${unit}` : [];
  });
  return parts.join(' ');
}

/** In UTC, the zone that a replay runs in. */
export function readableInstant(unixSeconds: number): string | undefined {
  const date = new Date(unixSeconds * 1000);
  if (Number.isNaN(date.getTime())) return undefined;
  return date
    .toISOString()
    .replace('T', ' ')
    .replace(/\.\d+Z$/, ' UTC');
}
