import { copyFileSync } from 'node:fs';
import path from 'node:path';
import type { Additions } from '../../os/additions';
import { LOOPBACK } from '../port';
import type { TrafficSite } from '../traffic';
import { LOOPBACK_NAMES } from './addresses';
import { AUTHORITY_VARIABLES, certificatesIn, type Bundle } from './trust';

const HOOK = 'proxy-hook.js';

const PROXY_VARIABLES = ['http_proxy', 'https_proxy', 'all_proxy'].flatMap((name) => [
  name,
  name.toUpperCase(),
]);

/** Some clients prefer one of these to the usual variables. */
const OTHER_PROXY_VARIABLE = /^(?:(?:wss?|ftps?|grpc)_proxy|npm_config_(?:https?_|no_?)?proxy)$/i;

/** What leads a command to the proxy on `port`. Its values get placeholders, since a program may print them. */
export function proxyAdditions(
  port: number,
  bundle: Bundle,
  { folder, placeholders }: TrafficSite,
): Additions {
  const url = `http://${LOOPBACK}:${port}`;
  placeholders.add('retake.proxy', url);
  placeholders.add('retake.proxy_cert', bundle.file);
  placeholders.addReversal((text) => withoutOwnPort(text, port));
  placeholders.addPort('retake.proxy_port', port);

  // A copy has the same path wherever Retake is installed. `__dirname` is the folder of the worker's bundle.
  const hook = path.join(folder, 'proxy.cjs');
  copyFileSync(path.join(__dirname, 'lib', HOOK), hook);

  const variables = Object.fromEntries([
    ...[...PROXY_VARIABLES, 'RETAKE_PROXY'].map((name) => [name, url] as const),
    ...['no_proxy', 'NO_PROXY'].map((name) => [name, LOOPBACK_NAMES] as const),
    ...AUTHORITY_VARIABLES.map((name) => [name, bundle.file] as const),
  ]);
  const work = placeholders.expand('${retake.work}');
  return {
    nodeScripts: [hook],
    variablesFor(own) {
      // The command goes on trusting what it was told to, such as a peer or a server that the test starts.
      const files = AUTHORITY_VARIABLES.flatMap((name) => own[name] ?? []);
      bundle.add(certificatesIn(files.map((file) => path.resolve(work, file))));
      // A transcript may inherit the user's own proxy, and its password, under any tool's name for it.
      const outer = PROXY_VARIABLES.flatMap((name) => process.env[name] ?? []);
      const others = Object.entries(own)
        .filter(
          ([name, value = '']) => OTHER_PROXY_VARIABLE.test(name) || (value !== '' && outer.includes(value)),
        )
        .map(([name]) => [name, undefined] as const);
      return { ...Object.fromEntries(others), ...variables };
    },
  };
}

/** Go's errors also name the port that the system gave to the program's end. */
function withoutOwnPort(text: string, port: number): string {
  if (!text.includes(String(port))) return text;
  const host = String.raw`127\.0\.0\.1`;
  return text.replace(new RegExp(String.raw`(?<=${host}:)\d+(?=->${host}:${port}(?!\d))`, 'g'), '0');
}
