"""From a matrix with no sheet to named groups, in a real browser."""

import pandas as pd

from core.simulation.continua import simulate_continuum


def test_lasso_a_group_name_it_and_get_no_p_value_for_it(user, server, tmp_path):
    betas = pd.DataFrame(simulate_continuum(0, 30, n_clusters=2, separation=5)[0]).add_prefix("S")
    betas.rename(index="cg{:08d}".format).to_csv(tmp_path / "betas.csv")
    user.page.goto(f"{server.url}/study-data")
    user.upload("Methylation data", tmp_path / "betas.csv")
    user.press("Load the files")
    user.next_page("Quality")
    user.next_page("Explore")
    user.sees("2 clusters stand out")

    box = user.page.locator(".nsewdrag").first.bounding_box()
    corners = [(0.5, 0.01), (0.5, 0.99), (0.002, 0.99), (0.002, 0.01), (0.45, 0.01)]
    for number, (across, down) in enumerate(corners):
        user.page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=4)
        user.page.mouse.down() if number == 0 else None
    user.page.mouse.up()
    user.press("Name 15 samples as a group")
    user.type("Name of the group", "left")
    user.press("Name them")
    user.open_tab("Look up")
    user.type("Part of a gene's name, a probe, or a position", "CG00000007")
    user.page.keyboard.press("Enter")
    user.sees("left (n = 15)")

    user.go_to("Data")
    user.choose("Phenotype column", "picked")
    user.choose("Which group is the case?", "left (15)")
    user.go_to("Differences")
    user.sees("The outcome was made from these same methylation data")
