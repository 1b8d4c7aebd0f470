export { findWrapped, hideWrapped, occurrences } from '../secrets/wrapped';
