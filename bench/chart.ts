// Draws times as bars on a logarithmic scale.

const [LEFT, WIDTH, ROW, TOP] = [210, 760, 30, 44]

const spell = (ms: number): string => (ms < 1000 ? `${Number(ms.toPrecision(2))} ms` : `${(ms / 1000).toFixed(1)} s`)

export interface Bar {
  readonly label: string
  readonly ms: number
  readonly isOurs: boolean
}

export function chart(title: string, bars: readonly Bar[]): string {
  const decades = Math.ceil(Math.log10(Math.max(...bars.map((bar) => bar.ms)))) + 1
  const x = (ms: number): number => Math.round(LEFT + ((Math.log10(ms) + 1) / decades) * (WIDTH - LEFT - 70))
  const bottom = TOP + bars.length * ROW
  const grid = Array.from({ length: decades + 1 }, (_, power) => 10 ** (power - 1)).flatMap((ms) => [
    `<path d="M${x(ms)} ${TOP}V${bottom}" stroke="#ddd"/>`,
    `<text x="${x(ms)}" y="${bottom + 18}" text-anchor="middle" fill="#666">${spell(ms)}</text>`,
  ])
  const rows = bars.flatMap(({ label, ms, isOurs }, index) => {
    const y = TOP + index * ROW
    return [
      `<text x="${LEFT - 10}" y="${y + 20}" text-anchor="end">${label}</text>`,
      `<rect x="${LEFT}" y="${y + 6}" width="${x(ms) - LEFT}" height="18" fill="${isOurs ? "#2563eb" : "#9ca3af"}"/>`,
      `<text x="${x(ms) + 6}" y="${y + 20}">${spell(ms)}</text>`,
    ]
  })
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 32}" font-family="sans-serif" font-size="13">`,
    `<title>${title}</title>`,
    `<rect width="100%" height="100%" fill="#fff"/>`,
    `<text x="${LEFT}" y="26" font-weight="bold">${title}</text>`,
    ...grid,
    ...rows,
    "</svg>\n",
  ].join("\n")
}
