import { load } from './load';

load(__dirname, 'server', require);
