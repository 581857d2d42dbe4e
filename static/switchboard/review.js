// The export's page starts its download, and stays to show how far it has come.
document.querySelector("a[data-start]")?.click();
