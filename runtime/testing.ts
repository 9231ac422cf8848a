/** Each route's authored tools, by pathname. `scenarios.generated.d.ts` fills it in. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be augmented
export interface RouteScenarioMap {}
