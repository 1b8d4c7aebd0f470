import { checkCases } from '../support/cases';
import { shell } from '../support/fixtures';
import { answer, get } from './support';

describe('the scheme of a compared Authorization header, in format 1', () => {
  const sends = (sent: string, stored: string) =>
    shell(
      `curl -s -H 'Authorization: ${sent}' $URL/a`,
      get('/a', { headers: { Authorization: stored } }),
      answer(''),
    );
  checkCases(
    {
      'may come with another credential': [
        sends('bearer made-up-2', 'Bearer ${secret.AUTHORIZATION}'),
        'passed',
      ],
      'may not change': [
        sends('Basic bWU6cHc=', 'Bearer ${secret.AUTHORIZATION}'),
        'diverged',
        /authorization/,
      ],
      'may be part of the secret': [sends('Bearer made-up-2', '${secret.AUTHORIZATION}'), 'passed'],
    },
    {
      config: {
        env: { URL: '${peer.api.url}' },
        peers: { api: { protocol: 'http', matchHeaders: ['authorization'] } },
      },
    },
  );
});
