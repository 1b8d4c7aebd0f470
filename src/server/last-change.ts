export type { History as LastChange } from './history';
