import { headerOf, type Message } from '../../model/message';

/** AWS's and Google's version 4, Azure's HMAC, HTTP message signatures and their draft, OAuth 1, and Hawk. */
const COVERS_HOST =
  /SignedHeaders=[^,]*\bhost\b|"@authority"|"@target-uri"|headers="[^"]*\bhost\b|oauth_signature_method="(?:HMAC|RSA)|^Hawk /im;

/** Whether a request is signed: with its host, or over something that Retake cannot tell. */
export function signatureOf(opening: Message): 'host' | 'other' | undefined {
  const { headers = {} } = opening;
  const values = ['authorization', 'signature', 'signature-input'].map(
    (name) => headerOf(headers, name) ?? '',
  );
  if (COVERS_HOST.test(values.join('\n')) || headerOf(headers, 'dpop') !== undefined) return 'host';
  const isSigned =
    Object.keys(headers).some((name) => /signature|hmac|-sign$/i.test(name)) ||
    /signature|hmac|^SharedKey/i.test(values[0] ?? '') ||
    /[?&](?:[\w-]*signature|sig)=/i.test(opening.path ?? '');
  return isSigned ? 'other' : undefined;
}
