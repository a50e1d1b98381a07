# What belongs to a name, and what a name says about its bearer.
format_version: 1
lists:
  # Directly before a name, these are part of it.
  titles: >-
    Baron Baronin Baronesse Base Bischof Doctor Doktor Dr. Frau Fräulein Freiherr Frl. Fürst Fürstin
    General Gevatter Graf Gräfin Hauptmann Herr Herrn Herzog Herzogin Hofrat Hr. Jungfer Jungfrau
    Junker Kaiser Kaiserin Kapitän Komtesse König Königin Lady Leutnant Lieutenant Lord Madame
    Mademoiselle Major Mamsell Meister Miss Monsieur Mr. Mrs. Oberst Onkel Pastor Pater Pfarrer Prinz
    Prinzessin Professor Ritter Sankt Sir St. Tante Vetter
  # These tell a sex too. As `men` or `women` they would end compounds: Kompromiss.
  male-titles: Hr. Monsieur Mr. Sir
  female-titles: Frl. Mademoiselle Miss Mrs.
  male-names: >-
    Adam Adolf Albert Albrecht Alexander Alfred Andreas Anton Arnold Arthur Bernhard Bruno Carl
    Christoph Conrad Daniel David Eberhard Edmund Eduard Erich Eugen Felix Ferdinand Friedrich Fritz
    Georg Gottfried Gottlieb Gustav Hans Hänsel Heinrich Heinz Hermann Hugo Jakob Joachim Jörg
    Jürgen Karl Kaspar Konrad Kurt Leo Leopold Lorenz Ludwig Martin Matthias Max Michael Michel
    Moritz Nikolaus Oskar Otto Paul Peter Petrus Philipp Reinhold Richard Robert Rudolf Sebastian
    Siegfried Stephan Theodor Thomas Ulrich Valentin Viktor Walter Werner Wilhelm Wolfgang
  female-names: >-
    Adele Adelheid Agathe Agnes Amalie Anna Barbara Berta Bertha Caroline Charlotte Clara Dora
    Dorothea Elisabeth Elise Elsa Else Emma Eva Franziska Frieda Gertrud Gretchen Grete Gretel Grethel
    Hedwig Helene Henriette Hildegard Ida Ilse Irene Johanna Karoline Katharina Käthe Klara Lene Liese
    Lisbeth Lotte Louise Luise Lydia Magdalena Margarete Margarethe Maria Marianne Marie Martha
    Mathilde Minna Ottilie Paula Regine Sophie Susanne Therese Ursula
  # Forms of one name. Those in -chen and -lein need no entry.
  nicknames: >-
    Johann/Johannes/Hans/Hänsel Margarete/Margarethe/Grete/Gretel/Grethel Friedrich/Fritz
    Heinrich/Heinz Elisabeth/Elise/Else/Lisbeth/Liese Katharina/Käthe/Kathrin Charlotte/Lotte
    Helene/Lene Dorothea/Dorothee/Dora Josef/Joseph/Sepp Wilhelm/Willi Georg/Jörg Michael/Michel
    Nikolaus/Klaus Barbara/Bärbel Gertrud/Trude Maximilian/Max Henriette/Jette Wilhelmine/Minna
    Karl/Carl Klara/Clara Luise/Louise
  # A tagger calls these names too, but they are no one's.
  places: >-
    Afrika Ägypten Alpen Amerika Asien Bayern Berlin Böhmen Donau Dresden Deutschland Elbe England
    Europa Frankfurt Frankreich Griechenland Hamburg Holland Indien Italien Jerusalem Köln Leipzig
    London München Neapel Österreich Paris Polen Prag Preußen Rhein Rom Russland Sachsen Schweden
    Schweiz Spanien Ungarn Venedig Wien
    Afghanistan Australien Basel Belgien Bern Bonn Brasilien Bremen Brüssel China Dänemark Dortmund
    Düsseldorf Erfurt Genf Graz Großbritannien Hannover Hessen Irak Iran Japan Kanada Karlsruhe Kiel
    Kiew Lübeck Madrid Magdeburg Mainz Moskau Niederlande Niedersachsen Norwegen Nürnberg Peking
    Portugal Potsdam Salzburg Stuttgart Syrien Thüringen Türkei Ukraine USA Warschau Weimar Zürich
  # Firms, parties and institutions are no characters either.
  legal-forms: AG Co. Corp. e.V. eG gGmbH GmbH Inc. KG KGaA Ltd Ltd. mbH OHG SE
  firms: >-
    Adidas Airbus Aldi Amazon Apple Audi BASF BMW Boeing Bosch Commerzbank Daimler Facebook Google IBM
    Ikea Lidl Lufthansa Microsoft Nokia Opel Porsche SAP Siemens Sony Telekom Tesla Toyota Twitter
    Volkswagen VW
  firm-nouns: Betrieb Firma Konzern Unternehmen
  parties: AfD CDU CSU FDP FPÖ Grünen KPD Linke Linken Linkspartei NPD NSDAP ÖVP SED SPD SPÖ SVP
  institutions: >-
    Behörde Bundesregierung Bundestag EU Gewerkschaft Ministerium NATO Nato Parlament Partei UNO
    Verband
  impersonal-names: {list: [places, legal-forms, firms, parties, institutions]}
