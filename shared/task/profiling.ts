/** Switched off only to measure what it costs: no profile is then built, and no step is timed. */
export const PROFILING = process.env.SHOAL_PROFILING !== 'off';
