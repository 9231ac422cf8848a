import assistant from "b4:route/assistant"

export default function Page() {
  return (
    <ul>
      {Object.entries(assistant.tools).map(([name, { description }]) => (
        <li key={name}>{`${name}: ${description}`}</li>
      ))}
    </ul>
  )
}
