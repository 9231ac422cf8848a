export default { appDir: "src/app" }
