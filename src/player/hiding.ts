export type { SecretValues as Secrets } from '../secrets/redactor';
export { hidden, hideAcross } from '../secrets/shown';
