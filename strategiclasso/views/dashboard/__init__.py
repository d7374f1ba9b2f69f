"""The live dashboard: a Solara page, served on loopback with nothing sent anywhere."""
