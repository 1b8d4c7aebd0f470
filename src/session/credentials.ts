export { SHORTEST_SECRET, spellingsOf } from '../secrets/spellings';
export { findCredentials, hideCredentials, startOfOpenCredential } from '../secrets/well-known';
