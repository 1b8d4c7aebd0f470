import * as v from 'valibot';
import * as is from '../base/checks';
import { MAX_SCREEN_PIXELS } from '../base/limits';
import { actionSchema } from './action-schema';

const count = v.pipe(is.integer, v.minValue(0, 'must not be negative. Give it in pixels.'));

const extent = v.pipe(
  is.integer,
  v.minValue(100, 'must be at least 100. Give the size in pixels, such as 800 by 600.'),
  v.maxValue(MAX_SCREEN_PIXELS, `must be at most ${MAX_SCREEN_PIXELS}. Give the size in pixels.`),
);

const size = { width: v.optional(extent), height: v.optional(extent) };

/** How two screenshots may differ and still be equal. */
const leeway = {
  tolerance: v.optional(count),
  ignore: v.optional(is.list(is.closed({ x: count, y: count, width: count, height: count }))),
};

export const browser = is.closed({
  url: v.pipe(
    is.name,
    v.regex(
      /^https?:\/\/(?:127\.0\.0\.1|(?:[\w-]+\.)*localhost|\[::1\])(?::(?:\d{1,5}|\$\{retake\.port\}))?(?:[/?#]|$)/,
      'must be the address of the server on this machine. Write it as "http://127.0.0.1:${retake.port}/".',
    ),
  ),
  ...size,
  phone: v.optional(is.flag),
});

export const desktop = is.closed({ ...size, ...leeway });

export const flowData = {
  action: actionSchema,
  page: v.pipe(
    is.open({ lines: v.optional(is.list(is.text)), text: v.optional(is.text) }),
    v.check(
      (data) => 'lines' in data !== 'text' in data,
      'must have either "lines" or "text". Put the page in "lines".',
    ),
  ),
  screenshot: is.open({
    file: v.pipe(
      is.name,
      v.regex(/^\w[\w.-]*\.png$/, 'must be a plain name that ends in .png, such as "1.png". Correct it.'),
    ),
    ...leeway,
  }),
  uncaught: is.open({ message: is.text }),
};
