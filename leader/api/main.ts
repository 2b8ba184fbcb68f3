// The package's entry point. It runs in other people's programs, so it changes nothing in the process.

import { connect as connectTo } from '../client/connection.ts';
import { apiConnection } from './connection.ts';
import type * as api from './declarations.ts';
import { startLocalCluster } from './local-cluster.ts';

export { ShoalError } from '../../shared/errors/shoal-error.ts';

export const connect: typeof api.connect = async (url, options) =>
  apiConnection(await connectTo(url, options));

export const open: typeof api.open = async (options = {}) => {
  const { address, password, stop } = await startLocalCluster(options);
  try {
    return apiConnection(await connectTo(address, { password }), stop);
  } catch (error) {
    await stop();
    throw error;
  }
};
