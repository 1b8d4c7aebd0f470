export { mayBeCredential, withoutCredential } from '../secrets/early';
