/** By hours east of Greenwich. Where regions share an abbreviation, it means what PostgreSQL's does. */
const BY_OFFSET: readonly (readonly [hours: number, names: string])[] = [
  [-10, 'hst'],
  [-9, 'akst'],
  [-8, 'pst akdt'],
  [-7, 'mst pdt'],
  [-6, 'cst mdt'],
  [-5, 'est cdt cot pet act'],
  [-4, 'ast edt bot vet'],
  [-3.5, 'nst'],
  [-3, 'adt art brt uyt clst'],
  [-2.5, 'ndt'],
  [-2, 'brst'],
  [0, 'utc uct ut gmt z zulu wet'],
  [1, 'cet met mez bst wat wetdst'],
  [2, 'eet cest mest mesz cetdst metdst ist sast'],
  [3, 'eest eetdst eat idt msk'],
  [3.5, 'irt'],
  [4, 'msd mut'],
  [4.5, 'aft'],
  [5, 'pkt uzt mvt'],
  [5.75, 'npt'],
  [6, 'bdt btt'],
  [6.5, 'mmt'],
  [7, 'ict'],
  [8, 'awst hkt sgt myt pht cct'],
  [9, 'jst kst'],
  [9.5, 'acst'],
  [10, 'aest chut pgt'],
  [10.5, 'acdt'],
  [11, 'aedt'],
  [12, 'nzst nzt fjt'],
  [13, 'nzdt'],
];

/** Seconds east of Greenwich, by lower-case name. An abbreviation has no daylight saving. */
export const ZONE_ABBREVIATIONS: ReadonlyMap<string, number> = new Map(
  BY_OFFSET.flatMap(([hours, names]) => names.split(' ').map((name) => [name, hours * 3600])),
);
