// The app's page notes its secret address, and the door sends a browser that has it back there.
// A cookie would give the address to every port of this host. Local storage keeps it to this one.
if (document.body.id === "door") {
  const address = localStorage.getItem("ax");
  if (address && location.pathname === "/") location.replace(address);
  else localStorage.removeItem("ax"); // It was that of a server that has stopped.
} else {
  localStorage.setItem("ax", location.pathname);
}
