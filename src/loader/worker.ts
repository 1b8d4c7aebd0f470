import { load } from './load';

load(__dirname, 'worker', require);
