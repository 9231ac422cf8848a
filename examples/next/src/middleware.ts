import { NextResponse } from "next/server"

// This one is Next.js's own, and toolc leaves it alone.
export function middleware(): NextResponse {
  return NextResponse.next({ headers: { "x-example": "parcels" } })
}
