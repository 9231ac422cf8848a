import desk from "b4:route/front-desk"

// The route denies `cancelAll`, so it is in neither this list nor the bundle.
for (const [name, { parameters }] of Object.entries(desk.tools)) console.log(name, JSON.stringify(parameters))
console.log(desk.tools.bookTable.run({ name: "Chess club", guests: 2 }))
