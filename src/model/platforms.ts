import * as v from 'valibot';
import * as is from '../base/checks';

export const PLATFORM_NAMES = { linux: 'Linux', macos: 'macOS', windows: 'Windows' };

export type PlatformName = keyof typeof PLATFORM_NAMES;

export const platforms = v.optional(
  v.pipe(
    is.list(is.oneOf(['linux', 'macos', 'windows'] as const satisfies PlatformName[])),
    v.nonEmpty('is empty. Name a platform, or remove it.'),
  ),
);
